/* The modes witness and propagated+witness. */
#include "core/stack.h"
#include "core/task_internal.h"
#include "rsa/rsa_internal.h"
#include "rsa/witness.h"

static tow_status feed(tow_task *task, const uint8_t *piece, size_t size) {
    tow_rsa_witness *verifier = (tow_rsa_witness *)task;
    if (verifier->encoded_left > 0) {
        return tow_witness_feed_after_result(&verifier->witness, verifier->claim->pss->buffer,
                                             &verifier->encoded_left, piece, size);
    }
    return tow_witness_feed(&verifier->witness, piece, size);
}

static tow_status check_pss(tow_task *task) {
    tow_rsa_witness *verifier = (tow_rsa_witness *)task;
    const tow_rsa_pss *pss = verifier->claim->pss;
    tow_status status = pss->check(pss, pss->buffer, verifier->claim->digest,
                                   &verifier->witness.power, &verifier->pss_steps);
    return status == TOW_ERR_SIGNATURE ? TOW_ERR_HINT_REJECTED : status;
}

static tow_status step(tow_task *task) {
    tow_rsa_witness *verifier = (tow_rsa_witness *)task;
    const tow_rsa_pss *pss = verifier->claim->pss;
    tow_status status =
        tow_witness_step(&verifier->witness, pss != NULL ? pss->buffer : NULL, verifier->claim);
    /* This comes last because it unmasks the buffer. */
    if (status == TOW_OK && pss != NULL) {
        verifier->pss_steps = 0;
        task->step = check_pss;
        return TOW_PENDING;
    }
    return status;
}

static void wipe(tow_task *task) {
    tow_wipe(&((tow_rsa_witness *)task)->witness, sizeof(tow_witness));
    tow_wipe_stack_shallow();
}

/* `base_size` is how much of the hint is x. */
static tow_status begin(tow_rsa_witness *verifier, const tow_rsa_claim *claim,
                        const tow_prime *prime, tow_rsa_mode mode, uint16_t base_size) {
    const tow_rsa_power *power = &verifier->witness.power;
    const tow_rsa_pss *pss = claim->pss;
    if (pss != NULL && (pss->buffer == NULL || pss->buffer_size < power->size)) {
        return TOW_ERR_BUFFER;
    }
    tow_status status = tow_witness_begin(&verifier->witness, prime);
    if (status == TOW_OK) {
        verifier->claim = claim;
        verifier->encoded_left = pss != NULL ? power->size : 0;
        uint16_t size = (uint16_t)(verifier->encoded_left + base_size + tow_witness_size(power));
        tow_task_begin(&verifier->task, step, wipe);
        tow_task_expect_hint(&verifier->task, (uint8_t)mode, size, feed);
    }
    return status;
}

tow_status tow_rsa_witness_start(tow_rsa_witness *verifier, const tow_rsa_claim *claim,
                                 const tow_prime *prime) {
    tow_status status = tow_rsa_claim_read(&verifier->witness.power, claim, 1);
    if (status == TOW_OK) {
        status = begin(verifier, claim, prime, TOW_RSA_WITNESS, 0);
    }
    if (status != TOW_OK) {
        return tow_task_refuse(&verifier->task, status);
    }
    tow_witness_give_base(&verifier->witness, claim->signature);
    return TOW_PENDING;
}

tow_status tow_rsa_propagated_witness_start(tow_rsa_witness *verifier, const tow_rsa_claim *claim,
                                            const tow_prime *prime) {
    tow_rsa_power *power = &verifier->witness.power;
    tow_status status = tow_rsa_claim_read(power, claim, 0);
    if (status == TOW_OK) {
        status = tow_rsa_keep_factor(power);
    }
    if (status == TOW_OK) {
        status = begin(verifier, claim, prime, TOW_RSA_PROPAGATED_WITNESS, power->size);
    }
    return status == TOW_OK ? TOW_PENDING : tow_task_refuse(&verifier->task, status);
}
