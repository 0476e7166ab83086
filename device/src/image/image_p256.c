#include "image/image_internal.h"

/* `imgtool sign --pad-sig` adds zeros after the DER, for old bootloaders. */
static size_t without_padding(const uint8_t *der, size_t size) {
    while (size > 2 && size > 2U + der[1] && der[size - 1] == 0) {
        size--;
    }
    return size;
}

static tow_status start_check(tow_image *image) {
    tow_image_p256 *p256 = (tow_image_p256 *)image;
    uint8_t der[TOW_ECDSA_MAX_DER_SIZE(256)];
    if (image->signature_size > sizeof der) {
        return TOW_ERR_SIGNATURE_LENGTH;
    }
    tow_status status =
        tow_image_read(image->input->image, image->signature_at, der, image->signature_size);
    if (status != TOW_PENDING) {
        return status;
    }
    status = tow_ecdsa_signature_from_der(p256->signature, TOW_P256, der,
                                          without_padding(der, image->signature_size));
    if (status != TOW_OK) {
        return status;
    }
    return tow_p256_verify_stored_start(&p256->verifier, &p256->claim, p256->options);
}

tow_status tow_image_p256_start(tow_image_p256 *p256, const tow_image_input *input,
                                const tow_ecdsa_key *key, const tow_ecdsa_options *options) {
    tow_image *image = &p256->image;
    p256->verifier.outcome = (tow_ecdsa_outcome){TOW_ECDSA_UNAIDED, TOW_OK};
    if (key == NULL || options == NULL) {
        return tow_task_refuse(&image->task, TOW_ERR_ARGUMENT);
    }
    if (key->curve != TOW_P256) {
        return tow_task_refuse(&image->task, TOW_ERR_KEY_CURVE);
    }
    p256->options = options;
    tow_ecdsa_claim_digest(&p256->claim, key, p256->signature, sizeof p256->signature,
                           image->digest, sizeof image->digest);
    tow_task_refuse(&p256->verifier.task, TOW_ERR_STATE);
    return tow_image_begin(image, input, TOW_TLV_ECDSA, &p256->verifier.task, start_check);
}
