/*
 * A verifier that takes its hint from helpers or from storage, and falls back to `unaided`,
 * whatever its scheme. A mode is the kind of its hint, and 0 is `unaided`.
 *
 * `verifier` is the task that opens such a context, and its tow_assist comes directly after.
 */
#ifndef TOW_HELPER_ASSIST_H
#define TOW_HELPER_ASSIST_H

#include "core/task_internal.h"
#include <tow/helper.h>

#define TOW_ASSIST_UNAIDED 0

static inline tow_assist *tow_assist_of(tow_task *verifier) {
    return (tow_assist *)(verifier + 1);
}

/* Comes first. The caller then sets can_fall_back, if the verifier may. */
void tow_assist_init(tow_task *verifier, tow_task *check, tow_status *help,
                     tow_assist_starter start_mode);

/* Each of these three makes the verifier a running task, or returns an error to refuse it with. */
tow_status tow_assist_go_unaided(tow_task *verifier);

/* The job has its request, and gets the rest here. */
tow_status tow_assist_ask(tow_task *verifier, uint8_t mode, tow_helpers *helpers,
                          tow_helper_job *job);

/* `modes` has a bit for each kind of hint that may be used. */
tow_status tow_assist_await(tow_task *verifier, uint8_t modes);
void tow_assist_feed(tow_task *verifier, const uint8_t *piece, size_t size);

/* Turns the status of the hinted check into the verifier's, falling back if it failed and may. */
tow_status tow_assist_conclude(tow_task *verifier, tow_status hinted);

void tow_assist_wipe(tow_task *verifier);

#endif
