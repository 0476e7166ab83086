/* libtow's P-256 in place of two entry points of the built-in PSA driver, in 3.6 and in 4. */
#include <psa/crypto.h>
#include <tow/p256.h>

typedef psa_status_t agree_function(const psa_key_attributes_t *attributes, const uint8_t *key,
                                    size_t key_size, psa_algorithm_t algorithm, const uint8_t *peer,
                                    size_t peer_size, uint8_t *out, size_t capacity, size_t *size);
typedef psa_status_t export_function(const psa_key_attributes_t *attributes, const uint8_t *key,
                                     size_t key_size, uint8_t *out, size_t capacity, size_t *size);
agree_function __real_mbedtls_psa_key_agreement_ecdh, __wrap_mbedtls_psa_key_agreement_ecdh;
export_function __real_mbedtls_psa_ecp_export_public_key, __wrap_mbedtls_psa_ecp_export_public_key;

static int is_ours(const psa_key_attributes_t *attributes, size_t key_size) {
    return psa_get_key_type(attributes) == PSA_KEY_TYPE_ECC_KEY_PAIR(PSA_ECC_FAMILY_SECP_R1) &&
           psa_get_key_bits(attributes) == 256 && key_size == TOW_P256_PRIVATE_SIZE;
}

static psa_status_t finish(tow_task *task, size_t *size, size_t size_on_success) {
    if (tow_task_finish(task) != TOW_OK) {
        return PSA_ERROR_INVALID_ARGUMENT;
    }
    *size = size_on_success;
    return PSA_SUCCESS;
}

psa_status_t __wrap_mbedtls_psa_key_agreement_ecdh(const psa_key_attributes_t *attributes,
                                                   const uint8_t *key, size_t key_size,
                                                   psa_algorithm_t algorithm, const uint8_t *peer,
                                                   size_t peer_size, uint8_t *out, size_t capacity,
                                                   size_t *size) {
    if (!is_ours(attributes, key_size) || !PSA_ALG_IS_ECDH(algorithm) ||
        peer_size != TOW_P256_PUBLIC_SIZE || capacity < TOW_P256_SHARED_SIZE) {
        return __real_mbedtls_psa_key_agreement_ecdh(attributes, key, key_size, algorithm, peer,
                                                     peer_size, out, capacity, size);
    }
    uint32_t work[TOW_P256_ECDH_WORK_WORDS];
    tow_p256_ecdh ecdh;
    tow_p256_ecdh_start(&ecdh, out, key, peer, peer_size, work, TOW_P256_ECDH_WORK_WORDS);
    return finish(&ecdh.task, size, TOW_P256_SHARED_SIZE);
}

psa_status_t __wrap_mbedtls_psa_ecp_export_public_key(const psa_key_attributes_t *attributes,
                                                      const uint8_t *key, size_t key_size,
                                                      uint8_t *out, size_t capacity, size_t *size) {
    if (!is_ours(attributes, key_size) || capacity < TOW_P256_PUBLIC_SIZE) {
        return __real_mbedtls_psa_ecp_export_public_key(attributes, key, key_size, out, capacity,
                                                        size);
    }
    tow_p256_keygen keygen;
    tow_p256_public_key_start(&keygen, out, key);
    return finish(&keygen.task, size, TOW_P256_PUBLIC_SIZE);
}
