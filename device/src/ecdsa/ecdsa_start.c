#include "core/task_internal.h"
#include <tow/ecdsa.h>

static tow_ecdsa_start_function *choose(tow_ecdsa_mode mode, int p384) {
    switch (mode) {
    case TOW_ECDSA_UNAIDED:
        return p384 ? tow_p384_unaided_start : tow_p256_unaided_start;
    case TOW_ECDSA_SHORT:
        return p384 ? tow_p384_short_start : tow_p256_short_start;
    case TOW_ECDSA_SLOPES:
        return p384 ? tow_p384_slopes_start : tow_p256_slopes_start;
    }
    return NULL;
}

tow_status tow_ecdsa_start(tow_ecdsa_check *check, const tow_ecdsa_claim *claim,
                           tow_ecdsa_mode mode, uint32_t *work, size_t work_words) {
    /* P-256's functions name the fault in a key that is missing or on neither curve. */
    int p384 = claim != NULL && claim->key != NULL && claim->key->curve == TOW_P384;
    tow_ecdsa_start_function *start = choose(mode, p384);
    if (start == NULL) {
        return tow_task_refuse(&check->task, TOW_ERR_MODE);
    }
    return start(check, claim, work, work_words);
}
