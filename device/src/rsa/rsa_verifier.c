/* The part of a verifier that is the same wherever its hint comes from. */
#include "rsa/rsa_assist.h"

tow_status tow_rsa_start_witnessed_mode(tow_task *task, uint8_t mode) {
    tow_rsa_verifier *verifier = (tow_rsa_verifier *)task;
    tow_rsa_witness *check = &verifier->check.witness;
    const tow_prime *prime = verifier->options->prime;
    verifier->outcome.mode = (tow_rsa_mode)mode;
    return mode == TOW_RSA_WITNESS
               ? tow_rsa_witness_start(check, verifier->claim, prime)
               : tow_rsa_propagated_witness_start(check, verifier->claim, prime);
}

tow_status tow_rsa_verifier_prepare(tow_rsa_verifier *verifier, tow_rsa_key_info *key,
                                    const tow_rsa_claim *claim, const tow_rsa_options *options,
                                    tow_assist_starter start_mode) {
    verifier->outcome.mode = TOW_RSA_UNAIDED;
    verifier->claim = claim;
    verifier->options = options;
    tow_assist_init(&verifier->task, &verifier->check.task, &verifier->outcome.help, start_mode);

    tow_status status = claim == NULL || claim->key == NULL || options == NULL
                            ? TOW_ERR_ARGUMENT
                            : tow_rsa_key_inspect(key, claim->key);
    if (status != TOW_OK) {
        return tow_task_refuse(&verifier->task, status);
    }
    /* A failure before any check starts must not read as the verdict of a mode that is barred. */
    while (verifier->outcome.mode < TOW_RSA_PROPAGATED_WITNESS &&
           !(options->modes & TOW_RSA_ONLY(verifier->outcome.mode))) {
        verifier->outcome.mode = (tow_rsa_mode)(verifier->outcome.mode + 1);
    }
    tow_rsa_mode last_resort = TOW_RSA_UNAIDED;
    verifier->assist.can_fall_back =
        start_mode != tow_rsa_start_witnessed_mode && claim->signature != NULL &&
        tow_rsa_choose_mode(&last_resort, options->modes & TOW_RSA_ONLY(TOW_RSA_UNAIDED), key,
                            options) == TOW_OK;
    return TOW_OK;
}

tow_status tow_rsa_verifier_finish(tow_rsa_outcome *outcome, tow_rsa_verifier *verifier) {
    tow_status status = tow_task_finish(&verifier->task);
    if (outcome != NULL) {
        *outcome = verifier->outcome;
    }
    return status;
}
