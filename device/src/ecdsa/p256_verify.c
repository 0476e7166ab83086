/* Assisted verification that links nothing of P-384. */
#include "ecdsa/ecdsa_assist.h"

static tow_status start_mode(tow_task *task, uint8_t mode) {
    tow_ecdsa_verifier *verifier = (tow_ecdsa_verifier *)task;
    tow_ecdsa_start_function *start = tow_p256_unaided_start;
    if (mode != TOW_ECDSA_UNAIDED) {
        start = mode == TOW_ECDSA_SHORT ? tow_p256_short_start : tow_p256_slopes_start;
    }
    verifier->outcome.mode = (tow_ecdsa_mode)mode;
    return start(&verifier->check, verifier->claim, verifier->options->work,
                 verifier->options->work_words);
}

tow_status tow_p256_verify_start(tow_ecdsa_verifier *verifier, const tow_ecdsa_claim *claim,
                                 const tow_ecdsa_options *options) {
    return tow_ecdsa_verifier_ask(verifier, claim, options, start_mode);
}

tow_status tow_p256_verify_stored_start(tow_ecdsa_verifier *verifier, const tow_ecdsa_claim *claim,
                                        const tow_ecdsa_options *options) {
    tow_status status = tow_ecdsa_verifier_prepare(verifier, claim, options, start_mode);
    if (status != TOW_OK) {
        return status;
    }
    return tow_assist_await(&verifier->task, (uint8_t)(options->modes & TOW_ECDSA_HINTED));
}
