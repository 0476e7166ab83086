/* The part of a verifier that is the same wherever its hint comes from. */
#include "helper/assist.h"

void tow_assist_init(tow_task *verifier, tow_task *check, tow_status *help,
                     tow_assist_starter start_mode) {
    tow_assist *assist = tow_assist_of(verifier);
    assist->check = check;
    assist->help = help;
    assist->start_mode = start_mode;
    assist->can_fall_back = 0;
    assist->header_size = TOW_HINT_HEADER_SIZE;
    *help = TOW_OK;
    tow_task_refuse(check, TOW_ERR_STATE);
}

static tow_status step_unaided(tow_task *verifier) {
    return tow_task_step(tow_assist_of(verifier)->check);
}

void tow_assist_wipe(tow_task *verifier) {
    tow_assist *assist = tow_assist_of(verifier);
    assist->header_size = TOW_HINT_HEADER_SIZE; /* so that feeding starts nothing */
    tow_task_cancel(assist->check);
}

tow_status tow_assist_go_unaided(tow_task *verifier) {
    tow_task_begin(verifier, step_unaided, tow_assist_wipe);
    return tow_assist_of(verifier)->start_mode(verifier, TOW_ASSIST_UNAIDED);
}

tow_status tow_assist_conclude(tow_task *verifier, tow_status hinted) {
    const tow_assist *assist = tow_assist_of(verifier);
    if (hinted == TOW_OK || hinted == TOW_PENDING) {
        return hinted;
    }
    *assist->help = hinted;
    return assist->can_fall_back ? tow_assist_go_unaided(verifier) : hinted;
}
