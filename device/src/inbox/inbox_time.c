/* The time, signed together with a nonce that serves once. */
#include "core/entropy.h"
#include "inbox/inbox_internal.h"

static int tells_time(const tow_inbox *inbox, const uint8_t *signer) {
    const uint8_t *trusted = inbox->config->time_source;
    int found = trusted != NULL && memcmp(signer, trusted, TOW_IDENTITY_SIZE) == 0;
    for (uint8_t slot = 0; slot < tow_inbox_slots(inbox); slot++) {
        trusted = tow_inbox_sender(inbox, slot);
        found |= trusted != NULL && memcmp(signer, trusted, TOW_IDENTITY_SIZE) == 0;
    }
    return found;
}

static tow_status after_fetch(tow_inbox *inbox, tow_status status) {
    const tow_letter *letter = &inbox->letter;
    inbox->arrived_at_ms = tow_inbox_clock(inbox);
    if (status == TOW_OK) {
        status = tow_inbox_parse(inbox, inbox->nonce, sizeof inbox->nonce);
    }
    if (status != TOW_OK) {
        return status;
    }
    if (inbox->arrived_at_ms - inbox->asked_at_ms > inbox->time_wait_ms) {
        return TOW_ERR_TIMEOUT;
    }
    if (letter->purpose != TOW_PURPOSE_TIME || letter->time == 0) {
        return TOW_ERR_LETTER_FORMAT;
    }
    return tells_time(inbox, letter->sender) ? tow_inbox_check(inbox) : TOW_ERR_SENDER;
}

/* The time counts from its arrival, since a helper can drag the check out. */
static tow_status after_check(tow_inbox *inbox, tow_status status) {
    if (status == TOW_OK) {
        inbox->time = inbox->letter.time;
        inbox->time_at_ms = inbox->arrived_at_ms;
    }
    return status;
}

static tow_status ask(tow_inbox *inbox) {
    tow_writer path;
    tow_inbox_open_path(&path, inbox);
    TOW_WRITE_LITERAL(&path, "time");
    inbox->asked_at_ms = tow_inbox_clock(inbox);
    return tow_inbox_ask(inbox, TOW_COAP_POST);
}

tow_status tow_inbox_time_start(tow_inbox *inbox, const tow_random *entropy) {
    tow_task_cancel(&inbox->task);
    tow_status status = tow_entropy_fill(inbox->nonce, sizeof inbox->nonce, entropy);
    return status == TOW_OK ? tow_inbox_begin(inbox, after_fetch, after_check, ask)
                            : tow_task_refuse(&inbox->task, status);
}
