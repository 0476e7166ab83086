/* Verification with a hint that the caller holds. */
#include "core/task_internal.h"
#include "rsa/rsa_assist.h"

static tow_status step(tow_task *task) {
    tow_rsa_verifier *verifier = (tow_rsa_verifier *)task;
    verifier->header_size = TOW_HINT_HEADER_SIZE; /* it is too late to start a check */
    return tow_rsa_verifier_conclude(verifier, tow_task_step(&verifier->check.task));
}

/* The header is untrusted, so the caller's modes decide whether its kind may be used. */
static void take_header(tow_rsa_verifier *verifier) {
    tow_task *check = &verifier->check.task;
    uint8_t kind = verifier->header[TOW_HINT_HEADER_SIZE - 1];
    if (kind >= TOW_RSA_PROPAGATED && kind <= TOW_RSA_PROPAGATED_WITNESS &&
        (verifier->options->modes & TOW_RSA_ONLY(kind))) {
        verifier->outcome.mode = (tow_rsa_mode)kind;
        verifier->start_mode(verifier);
    } else {
        /* A task that expects another kind fails on this header, and names its first fault. */
        tow_task_begin(check, NULL, NULL);
        tow_task_expect_hint(check, (uint8_t)~kind, 0, NULL);
    }
    tow_task_feed(check, verifier->header, TOW_HINT_HEADER_SIZE);
}

tow_status tow_rsa_verify_stored_start(tow_rsa_verifier *verifier, const tow_rsa_claim *claim,
                                       const tow_rsa_options *options) {
    tow_rsa_key_info key;
    tow_status status =
        tow_rsa_verifier_prepare(verifier, &key, claim, options, tow_rsa_start_any_mode);
    if (status != TOW_OK) {
        return status;
    }
    verifier->header_size = 0;
    tow_task_refuse(&verifier->check.task, TOW_ERR_HINT_SHORT); /* until the header is in */
    tow_task_begin(&verifier->task, step, tow_rsa_verifier_wipe);
    return TOW_PENDING;
}

void tow_rsa_verify_feed(tow_rsa_verifier *verifier, const uint8_t *piece, size_t size) {
    for (; size > 0 && verifier->header_size < TOW_HINT_HEADER_SIZE; size--) {
        verifier->header[verifier->header_size++] = *piece++;
        if (verifier->header_size == TOW_HINT_HEADER_SIZE) {
            take_header(verifier);
        }
    }
    tow_task_feed(&verifier->check.task, piece, size);
}

tow_status tow_rsa_verify_stored(tow_rsa_outcome *outcome, const tow_rsa_claim *claim,
                                 const tow_rsa_options *options, const uint8_t *hint,
                                 size_t hint_size) {
    tow_rsa_verifier verifier;
    tow_rsa_verify_stored_start(&verifier, claim, options);
    tow_rsa_verify_feed(&verifier, hint, hint_size);
    return tow_rsa_verifier_finish(outcome, &verifier);
}
