/* Verification with a hint that the caller holds. */
#include "helper/assist.h"

#define KIND_LIMIT 8

static tow_status step(tow_task *verifier) {
    tow_assist *assist = tow_assist_of(verifier);
    assist->header_size = TOW_HINT_HEADER_SIZE; /* it is too late to start a check */
    return tow_assist_conclude(verifier, tow_task_step(assist->check));
}

/* The header is untrusted, so the caller's modes decide whether its kind may be used. */
static void take_header(tow_task *verifier) {
    const tow_assist *assist = tow_assist_of(verifier);
    uint8_t kind = assist->header[TOW_HINT_HEADER_SIZE - 1];
    if (kind != TOW_ASSIST_UNAIDED && kind < KIND_LIMIT && (assist->stored_modes >> kind & 1)) {
        assist->start_mode(verifier, kind);
    } else {
        /* A task that expects another kind fails on this header, and names its first fault. */
        tow_task_begin(assist->check, NULL, NULL);
        tow_task_expect_hint(assist->check, (uint8_t)~kind, 0, NULL);
    }
    tow_task_feed(assist->check, assist->header, TOW_HINT_HEADER_SIZE);
}

tow_status tow_assist_await(tow_task *verifier, uint8_t modes) {
    tow_assist *assist = tow_assist_of(verifier);
    assist->stored_modes = modes;
    assist->header_size = 0;
    tow_task_refuse(assist->check, TOW_ERR_HINT_SHORT); /* until the header is in */
    tow_task_begin(verifier, step, tow_assist_wipe);
    return TOW_PENDING;
}

void tow_assist_feed(tow_task *verifier, const uint8_t *piece, size_t size) {
    tow_assist *assist = tow_assist_of(verifier);
    for (; size > 0 && assist->header_size < TOW_HINT_HEADER_SIZE; size--) {
        assist->header[assist->header_size++] = *piece++;
        if (assist->header_size == TOW_HINT_HEADER_SIZE) {
            take_header(verifier);
        }
    }
    tow_task_feed(assist->check, piece, size);
}
