/* Assisted verification on both curves. */
#include "ecdsa/ecdsa_assist.h"

static tow_status start_mode(tow_task *task, uint8_t mode) {
    tow_ecdsa_verifier *verifier = (tow_ecdsa_verifier *)task;
    verifier->outcome.mode = (tow_ecdsa_mode)mode;
    return tow_ecdsa_start(&verifier->check, verifier->claim, verifier->outcome.mode,
                           verifier->options->work, verifier->options->work_words);
}

static tow_status finish(tow_ecdsa_outcome *outcome, tow_ecdsa_verifier *verifier) {
    tow_status status = tow_task_finish(&verifier->task);
    if (outcome != NULL) {
        *outcome = verifier->outcome;
    }
    return status;
}

tow_status tow_ecdsa_verify_start(tow_ecdsa_verifier *verifier, const tow_ecdsa_claim *claim,
                                  const tow_ecdsa_options *options) {
    return tow_ecdsa_verifier_ask(verifier, claim, options, start_mode);
}

tow_status tow_ecdsa_verify(tow_ecdsa_outcome *outcome, const tow_ecdsa_claim *claim,
                            const tow_ecdsa_options *options) {
    tow_ecdsa_verifier verifier;
    tow_ecdsa_verify_start(&verifier, claim, options);
    return finish(outcome, &verifier);
}

tow_status tow_ecdsa_verify_stored_start(tow_ecdsa_verifier *verifier, const tow_ecdsa_claim *claim,
                                         const tow_ecdsa_options *options) {
    tow_status status = tow_ecdsa_verifier_prepare(verifier, claim, options, start_mode);
    if (status != TOW_OK) {
        return status;
    }
    return tow_assist_await(&verifier->task, (uint8_t)(options->modes & TOW_ECDSA_HINTED));
}

void tow_ecdsa_verify_feed(tow_ecdsa_verifier *verifier, const uint8_t *piece, size_t size) {
    tow_assist_feed(&verifier->task, piece, size);
}

tow_status tow_ecdsa_verify_stored(tow_ecdsa_outcome *outcome, const tow_ecdsa_claim *claim,
                                   const tow_ecdsa_options *options, const uint8_t *hint,
                                   size_t hint_size) {
    tow_ecdsa_verifier verifier;
    tow_ecdsa_verify_stored_start(&verifier, claim, options);
    tow_ecdsa_verify_feed(&verifier, hint, hint_size);
    return finish(outcome, &verifier);
}
