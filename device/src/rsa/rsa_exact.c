/* The modes unaided and propagated: a full-size exponentiation, then the padding. */
#include "core/bytes.h"
#include "core/task_internal.h"
#include "math/modexp.h"
#include "rsa/rsa_internal.h"

enum { CHECK_RANGE, RAISE, CHECK_PADDING };

static int matches_pkcs1(const uint8_t *encoded, size_t size, const tow_rsa_claim *claim) {
    uint8_t expected[32];
    const uint8_t *next = encoded + size;
    unsigned difference = 0;
    for (size_t offset = 0; offset < size; offset += sizeof expected) {
        size_t count = tow_min_size(size - offset, sizeof expected);
        tow_rsa_pkcs1_encode(expected, offset, count, claim, size);
        for (size_t i = 0; i < count; i++) {
            difference |= (unsigned)(expected[i] ^ *--next);
        }
    }
    return difference == 0;
}

static tow_status check_padding(tow_rsa_exact *verifier) {
    const tow_rsa_claim *claim = verifier->claim;
    const tow_rsa_power *key = &verifier->modexp.power;
    uint8_t *encoded = tow_modexp_number(&verifier->modexp);
    if (claim->pss != NULL) {
        return claim->pss->check(claim->pss, encoded, claim->digest, key, &verifier->pss_steps);
    }
    return matches_pkcs1(encoded, key->size, claim) ? TOW_OK : TOW_ERR_SIGNATURE;
}

static tow_status step(tow_task *task) {
    tow_rsa_exact *verifier = (tow_rsa_exact *)task;
    tow_modexp *modexp = &verifier->modexp;

    if (verifier->stage == CHECK_RANGE) {
        verifier->stage = RAISE;
        return tow_rsa_below_modulus(&modexp->power, tow_modexp_number(modexp))
                   ? TOW_PENDING
                   : TOW_ERR_HINT_RANGE;
    }
    if (verifier->stage == RAISE) {
        if (tow_modexp_step(modexp) == TOW_OK) {
            verifier->stage = CHECK_PADDING;
        }
        return TOW_PENDING;
    }
    tow_status status = check_padding(verifier);
    return status == TOW_ERR_SIGNATURE && task->feed != NULL ? TOW_ERR_HINT_REJECTED : status;
}

static tow_status take_propagated(tow_task *task, const uint8_t *piece, size_t size) {
    const tow_modexp *modexp = &((tow_rsa_exact *)task)->modexp;
    tow_copy(tow_modexp_number(modexp) + modexp->power.size - task->hint_left - size, piece, size);
    return TOW_PENDING;
}

static tow_status begin(tow_rsa_exact *verifier, const tow_rsa_claim *claim,
                        const tow_rsa_power *power, uint32_t *work, int work_suffices) {
    if (work == NULL || !work_suffices) {
        return TOW_ERR_BUFFER;
    }
    verifier->claim = claim;
    verifier->pss_steps = 0;
    tow_modexp_init(&verifier->modexp, power, work, 0);
    tow_task_begin(&verifier->task, step, NULL);
    return TOW_OK;
}

tow_status tow_rsa_unaided_start(tow_rsa_exact *verifier, const tow_rsa_claim *claim,
                                 uint32_t *work, size_t work_words) {
    tow_rsa_power power;
    tow_status status = tow_rsa_claim_read(&power, claim, 1);
    if (status == TOW_OK) {
        status = begin(verifier, claim, &power, work,
                       work_words >= TOW_RSA_SMALL_WORK_WORDS(8U * power.size));
    }
    if (status != TOW_OK) {
        return tow_task_refuse(&verifier->task, status);
    }
    tow_modexp_borrow_base(&verifier->modexp, claim->signature);
    verifier->stage = RAISE;
    return TOW_PENDING;
}

tow_status tow_rsa_propagated_start(tow_rsa_exact *verifier, const tow_rsa_claim *claim,
                                    uint32_t *work, size_t work_words) {
    tow_rsa_power power;
    tow_status status = tow_rsa_claim_read(&power, claim, 0);
    if (status == TOW_OK) {
        status = tow_rsa_keep_factor(&power);
    }
    if (status == TOW_OK) {
        status =
            begin(verifier, claim, &power, work, work_words >= TOW_RSA_WORK_WORDS(8U * power.size));
    }
    if (status != TOW_OK) {
        return tow_task_refuse(&verifier->task, status);
    }
    tow_task_expect_hint(&verifier->task, TOW_RSA_PROPAGATED, power.size, take_propagated);
    verifier->stage = CHECK_RANGE;
    return TOW_PENDING;
}
