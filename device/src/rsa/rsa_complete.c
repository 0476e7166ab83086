/* Takes a completed ciphertext from a helper. */
#include "core/stack.h"
#include "core/task_internal.h"
#include "rsa/rsa_internal.h"
#include "rsa/witness.h"

tow_status tow_rsa_partial_read(tow_rsa_power *power, const tow_rsa_partial *partial) {
    if (partial == NULL || partial->partial == NULL) {
        return TOW_ERR_ARGUMENT;
    }
    tow_status status = tow_rsa_key_read(power, partial->key);
    if (status != TOW_OK) {
        return status;
    }
    if (partial->partial_size != power->size || !tow_rsa_below_modulus(power, partial->partial)) {
        return TOW_ERR_ARGUMENT;
    }
    return tow_rsa_keep_cofactor(power);
}

static tow_status feed(tow_task *task, const uint8_t *piece, size_t size) {
    tow_rsa_completion *completion = (tow_rsa_completion *)task;
    return tow_witness_feed_after_result(&completion->witness, completion->out,
                                         &completion->out_left, piece, size);
}

static tow_status check_range(tow_task *task) {
    const tow_rsa_completion *completion = (tow_rsa_completion *)task;
    return tow_rsa_below_modulus(&completion->witness.power, completion->out) ? TOW_OK
                                                                              : TOW_ERR_HINT_RANGE;
}

static tow_status check_witness(tow_task *task) {
    tow_rsa_completion *completion = (tow_rsa_completion *)task;
    return tow_witness_step(&completion->witness, completion->out, NULL);
}

static void wipe(tow_task *task) {
    tow_rsa_completion *completion = (tow_rsa_completion *)task;
    if (!tow_task_succeeded(task)) {
        tow_wipe(completion->out, completion->witness.power.size);
    }
    tow_wipe(&completion->witness, sizeof completion->witness);
    tow_wipe_stack_shallow();
}

static tow_status prepare(tow_rsa_completion *completion, uint8_t *out, size_t out_size,
                          const tow_rsa_partial *partial) {
    tow_rsa_power *power = &completion->witness.power;
    tow_status status = tow_rsa_partial_read(power, partial);
    if (status != TOW_OK) {
        return status;
    }
    completion->out = out;
    completion->out_left = power->size;
    return out == NULL || out_size < power->size ? TOW_ERR_BUFFER : TOW_OK;
}

tow_status tow_rsa_complete_start(tow_rsa_completion *completion, uint8_t *out, size_t out_size,
                                  const tow_rsa_partial *partial, const tow_prime *prime) {
    const tow_rsa_power *power = &completion->witness.power;
    tow_status status = prepare(completion, out, out_size, partial);
    if (status == TOW_OK) {
        status = tow_witness_begin(&completion->witness, prime);
    }
    if (status != TOW_OK) {
        return tow_task_refuse(&completion->task, status);
    }
    tow_witness_give_base(&completion->witness, partial->partial);
    tow_task_begin(&completion->task, check_witness, wipe);
    tow_task_expect_hint(&completion->task, TOW_HINT_CIPHERTEXT_WITNESS,
                         (uint16_t)(power->size + tow_witness_size(power)), feed);
    return TOW_PENDING;
}

tow_status tow_rsa_complete_unchecked_start(tow_rsa_completion *completion, uint8_t *out,
                                            size_t out_size, const tow_rsa_partial *partial) {
    tow_status status = prepare(completion, out, out_size, partial);
    if (status != TOW_OK) {
        return tow_task_refuse(&completion->task, status);
    }
    tow_task_begin(&completion->task, check_range, wipe);
    tow_task_expect_hint(&completion->task, TOW_HINT_CIPHERTEXT, completion->out_left, feed);
    return TOW_PENDING;
}
