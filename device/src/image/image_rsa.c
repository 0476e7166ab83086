#include "image/image_internal.h"

#define SALT_SIZE 32

static tow_status start_check(tow_image *image) {
    tow_image_rsa *rsa = (tow_image_rsa *)image;
    if (image->signature_size != rsa->claim.signature_size) {
        return TOW_ERR_SIGNATURE_LENGTH;
    }
    tow_status status = tow_image_read(image->input->image, image->signature_at, rsa->signature,
                                       image->signature_size);
    if (status != TOW_PENDING) {
        return status;
    }
    /* Only the witness modes use this buffer, and they have no other use for the workspace. */
    tow_rsa_pss_init(&rsa->pss, image->input->hash, SALT_SIZE, (uint8_t *)rsa->options->work,
                     rsa->options->work_words * sizeof *rsa->options->work);
    return tow_rsa_verify_stored_start(&rsa->verifier, &rsa->claim, rsa->options);
}

tow_status tow_image_rsa_start(tow_image_rsa *rsa, const tow_image_input *input,
                               const tow_rsa_key *key, const tow_rsa_options *options) {
    tow_image *image = &rsa->image;
    rsa->verifier.outcome = (tow_rsa_outcome){TOW_RSA_UNAIDED, TOW_OK};
    tow_rsa_key_info info;
    tow_status status =
        key == NULL || options == NULL ? TOW_ERR_ARGUMENT : tow_rsa_key_inspect(&info, key);
    if (status != TOW_OK) {
        return tow_task_refuse(&image->task, status);
    }
    if (info.bits != 2048 && info.bits != TOW_IMAGE_MAX_RSA_BITS) {
        return tow_task_refuse(&image->task, TOW_ERR_KEY_SIZE);
    }
    rsa->options = options;
    rsa->claim = (tow_rsa_claim){
        key, TOW_SHA256, image->digest, sizeof image->digest, rsa->signature, info.size, &rsa->pss};
    tow_task_refuse(&rsa->verifier.task, TOW_ERR_STATE);
    return tow_image_begin(image, input, info.bits == 2048 ? TOW_TLV_RSA2048 : TOW_TLV_RSA3072,
                           &rsa->verifier.task, start_check);
}
