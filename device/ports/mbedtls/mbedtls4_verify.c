/* Signatures in Mbed TLS 4, all of which go through psa_verify_hash. */
#include "tow_mbedtls.h"
#include <mbedtls/asn1.h>
#include <psa/crypto.h>

typedef psa_status_t verify_function(mbedtls_svc_key_id_t key, psa_algorithm_t algorithm,
                                     const uint8_t *digest, size_t digest_size,
                                     const uint8_t *signature, size_t size);
verify_function __real_psa_verify_hash, __wrap_psa_verify_hash;

static tow_tls *attached;

void tow_mbedtls_attach(tow_tls *tls) {
    attached = tls;
}

/* SHA-1 stands for every hash that libtow declines. */
static tow_hash_id hash_id(psa_algorithm_t algorithm) {
    const psa_algorithm_t hash = PSA_ALG_SIGN_GET_HASH(algorithm);
    if (hash == PSA_ALG_SHA_256) {
        return TOW_SHA256;
    }
    if (hash == PSA_ALG_SHA_384) {
        return TOW_SHA384;
    }
    return hash == PSA_ALG_SHA_512 ? TOW_SHA512 : TOW_SHA1;
}

static int covers(psa_algorithm_t policy, psa_algorithm_t algorithm) {
    return policy == algorithm || policy == (algorithm | (PSA_ALG_ANY_HASH & PSA_ALG_HASH_MASK));
}

/* Only the plain cases: PSA itself judges the rest. */
static int is_permitted(const psa_key_attributes_t *key, psa_algorithm_t algorithm) {
    return (psa_get_key_usage_flags(key) & PSA_KEY_USAGE_VERIFY_HASH) != 0 &&
           (covers(psa_get_key_algorithm(key), algorithm) ||
            covers(psa_get_key_enrollment_algorithm(key), algorithm));
}

static int read_integer(const uint8_t **number, size_t *size, uint8_t **at, const uint8_t *end) {
    if (mbedtls_asn1_get_tag(at, end, size, MBEDTLS_ASN1_INTEGER) != 0) {
        return 0;
    }
    *number = *at;
    *at += *size;
    return 1;
}

static tow_status verify_rsa(mbedtls_svc_key_id_t id, psa_algorithm_t algorithm,
                             tow_rsa_claim claim) {
    uint8_t der[PSA_EXPORT_PUBLIC_KEY_OUTPUT_SIZE(PSA_KEY_TYPE_RSA_PUBLIC_KEY, TOW_RSA_MAX_BITS)];
    uint8_t *at = der;
    size_t size = 0, inner_size = 0;
    tow_rsa_key key = {0};
    if (psa_export_public_key(id, der, sizeof der, &size) != PSA_SUCCESS ||
        mbedtls_asn1_get_tag(&at, der + size, &inner_size,
                             MBEDTLS_ASN1_CONSTRUCTED | MBEDTLS_ASN1_SEQUENCE) != 0 ||
        !read_integer(&key.n, &key.n_size, &at, der + size) ||
        !read_integer(&key.e, &key.e_size, &at, der + size)) {
        return tow_tls_decline(attached, TOW_TLS_RSA_SIGNATURE);
    }
    claim.key = &key;
    if (PSA_ALG_IS_RSA_PKCS1V15_SIGN(algorithm)) {
        return tow_tls_verify_rsa(attached, &claim);
    }
    return tow_tls_verify_pss(attached, &claim,
                              PSA_ALG_IS_RSA_PSS_ANY_SALT(algorithm) ? TOW_RSA_ANY_SALT
                                                                     : (int)claim.digest_size);
}

static tow_status verify_ecdsa(mbedtls_svc_key_id_t id, size_t bits, const tow_rsa_claim *claim) {
    uint8_t point[1 + 2 * 48], der[TOW_ECDSA_MAX_DER_SIZE(384)];
    size_t der_size = 0;
    tow_ecdsa_key key = {bits == 256 ? TOW_P256 : TOW_P384, point, 0};
    if ((bits != 256 && bits != 384) || claim->signature_size != TOW_ECDSA_SIGNATURE_SIZE(bits) ||
        psa_export_public_key(id, point, sizeof point, &key.point_size) != PSA_SUCCESS ||
        tow_ecdsa_signature_to_der(der, sizeof der, &der_size, key.curve, claim->signature) !=
            TOW_OK) {
        return tow_tls_decline(attached, TOW_TLS_ECDSA_SIGNATURE);
    }
    return tow_tls_verify_ecdsa(attached, &key, claim->digest, claim->digest_size, der, der_size);
}

static tow_status verify(mbedtls_svc_key_id_t id, const psa_key_attributes_t *key,
                         psa_algorithm_t algorithm, const tow_rsa_claim *claim) {
    const psa_key_type_t type = psa_get_key_type(key);
    /* Mbed TLS itself asks for ECDSA without naming the hash. */
    const int has_our_digest =
        algorithm == PSA_ALG_ECDSA_ANY ||
        (claim->hash != TOW_SHA1 && claim->digest_size == tow_hash_size(claim->hash));
    if (has_our_digest && is_permitted(key, algorithm)) {
        if (PSA_KEY_TYPE_IS_RSA(type) &&
            (PSA_ALG_IS_RSA_PKCS1V15_SIGN(algorithm) || PSA_ALG_IS_RSA_PSS(algorithm))) {
            return verify_rsa(id, algorithm, *claim);
        }
        if (PSA_KEY_TYPE_ECC_GET_FAMILY(type) == PSA_ECC_FAMILY_SECP_R1 &&
            PSA_ALG_IS_ECDSA(algorithm)) {
            return verify_ecdsa(id, psa_get_key_bits(key), claim);
        }
    }
    return tow_tls_decline(attached, TOW_TLS_OTHER_SIGNATURE);
}

psa_status_t __wrap_psa_verify_hash(mbedtls_svc_key_id_t key, psa_algorithm_t algorithm,
                                    const uint8_t *digest, size_t digest_size,
                                    const uint8_t *signature, size_t size) {
    tow_status status = TOW_TLS_DECLINED;
    psa_key_attributes_t attributes = PSA_KEY_ATTRIBUTES_INIT;
    if (attached != NULL && psa_get_key_attributes(key, &attributes) == PSA_SUCCESS) {
        const tow_rsa_claim claim = {NULL, hash_id(algorithm), digest, digest_size, signature, size,
                                     NULL};
        status = verify(key, &attributes, algorithm, &claim);
        psa_reset_key_attributes(&attributes);
    }
    if (status == TOW_TLS_DECLINED) {
        return __real_psa_verify_hash(key, algorithm, digest, digest_size, signature, size);
    }
    return status == TOW_OK ? PSA_SUCCESS : PSA_ERROR_INVALID_SIGNATURE;
}
