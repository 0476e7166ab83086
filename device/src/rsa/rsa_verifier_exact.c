/* In a file of its own, so that the witness modes alone link no full-size arithmetic. */
#include "rsa/rsa_assist.h"

tow_status tow_rsa_start_any_mode(tow_task *task, uint8_t mode) {
    tow_rsa_verifier *verifier = (tow_rsa_verifier *)task;
    tow_rsa_exact *check = &verifier->check.exact;
    const tow_rsa_options *options = verifier->options;
    verifier->outcome.mode = (tow_rsa_mode)mode;
    switch (verifier->outcome.mode) {
    case TOW_RSA_UNAIDED:
        return tow_rsa_unaided_start(check, verifier->claim, options->work, options->work_words);
    case TOW_RSA_PROPAGATED:
        return tow_rsa_propagated_start(check, verifier->claim, options->work, options->work_words);
    default:
        return tow_rsa_start_witnessed_mode(task, mode);
    }
}
