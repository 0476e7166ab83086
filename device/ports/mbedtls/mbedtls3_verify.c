/* Signatures in Mbed TLS 3.6. */
#include "tow_mbedtls.h"
#include <mbedtls/pk.h>

typedef int verify_ext_function(mbedtls_pk_type_t type, const void *options, mbedtls_pk_context *pk,
                                mbedtls_md_type_t hash, const unsigned char *digest,
                                size_t digest_size, const unsigned char *signature, size_t size);
typedef int verify_function(mbedtls_pk_context *pk, mbedtls_md_type_t hash,
                            const unsigned char *digest, size_t digest_size,
                            const unsigned char *signature, size_t size,
                            mbedtls_pk_restart_ctx *restart);
verify_ext_function __real_mbedtls_pk_verify_ext, __wrap_mbedtls_pk_verify_ext;
verify_function __real_mbedtls_pk_verify_restartable, __wrap_mbedtls_pk_verify_restartable;

/* No result of Mbed TLS is positive. */
enum { LEFT_TO_STOCK = 1 };

static tow_tls *attached;

void tow_mbedtls_attach(tow_tls *tls) {
    attached = tls;
}

static int result_of(tow_status status, int refusal) {
    if (status == TOW_TLS_DECLINED) {
        return LEFT_TO_STOCK;
    }
    return status == TOW_OK ? 0 : refusal;
}

static int decline(tow_tls_operation operation) {
    tow_tls_decline(attached, operation);
    return LEFT_TO_STOCK;
}

/* SHA-1 stands for every hash that libtow declines. */
static tow_hash_id hash_id(mbedtls_md_type_t hash) {
    switch (hash) {
    case MBEDTLS_MD_SHA256:
        return TOW_SHA256;
    case MBEDTLS_MD_SHA384:
        return TOW_SHA384;
    case MBEDTLS_MD_SHA512:
        return TOW_SHA512;
    default:
        return TOW_SHA1;
    }
}

#ifdef MBEDTLS_RSA_C
/* Mbed TLS takes any salt when it goes through PSA. */
static int salt_size(const mbedtls_pk_rsassa_pss_options *pss) {
#ifdef MBEDTLS_USE_PSA_CRYPTO
    (void)pss;
    return TOW_RSA_ANY_SALT;
#else
    return pss->expected_salt_len == MBEDTLS_RSA_SALT_LEN_ANY ? TOW_RSA_ANY_SALT
                                                              : pss->expected_salt_len;
#endif
}

static int verify_rsa(const mbedtls_rsa_context *rsa, const mbedtls_pk_rsassa_pss_options *pss,
                      mbedtls_md_type_t hash, tow_rsa_claim claim) {
    uint8_t n[TOW_RSA_MAX_SIZE], e[5];
    const tow_rsa_key key = {n, mbedtls_rsa_get_len(rsa), e, sizeof e, 0};
    const int has_our_padding =
        pss != NULL
            ? pss->mgf1_hash_id == hash && pss->expected_salt_len >= MBEDTLS_RSA_SALT_LEN_ANY
            : mbedtls_rsa_get_padding_mode(rsa) == MBEDTLS_RSA_PKCS_V15;
    if (!has_our_padding || key.n_size > sizeof n ||
        mbedtls_rsa_export_raw(rsa, n, key.n_size, NULL, 0, NULL, 0, NULL, 0, e, sizeof e) != 0) {
        return decline(TOW_TLS_RSA_SIGNATURE);
    }
    claim.key = &key;
#ifdef MBEDTLS_PKCS1_V21
    if (pss != NULL) {
        return result_of(tow_tls_verify_pss(attached, &claim, salt_size(pss)),
                         MBEDTLS_ERR_RSA_VERIFY_FAILED);
    }
#endif
    return pss != NULL
               ? decline(TOW_TLS_RSA_SIGNATURE)
               : result_of(tow_tls_verify_rsa(attached, &claim), MBEDTLS_ERR_RSA_VERIFY_FAILED);
}
#endif

#ifdef MBEDTLS_ECDSA_C
static int verify_ecdsa(const mbedtls_ecp_keypair *pair, const tow_rsa_claim *claim) {
    const mbedtls_ecp_group_id curve = mbedtls_ecp_keypair_get_group_id(pair);
    uint8_t point[1 + 2 * 48];
    tow_ecdsa_key key = {curve == MBEDTLS_ECP_DP_SECP256R1 ? TOW_P256 : TOW_P384, point, 0};
    if ((curve != MBEDTLS_ECP_DP_SECP256R1 && curve != MBEDTLS_ECP_DP_SECP384R1) ||
        mbedtls_ecp_write_public_key(pair, MBEDTLS_ECP_PF_UNCOMPRESSED, &key.point_size, point,
                                     sizeof point) != 0) {
        return decline(TOW_TLS_ECDSA_SIGNATURE);
    }
    return result_of(tow_tls_verify_ecdsa(attached, &key, claim->digest, claim->digest_size,
                                          claim->signature, claim->signature_size),
                     MBEDTLS_ERR_ECP_VERIFY_FAILED);
}
#endif

static int verify(mbedtls_pk_type_t type, const void *options, const mbedtls_pk_context *pk,
                  mbedtls_md_type_t hash, const unsigned char *digest, size_t digest_size,
                  const unsigned char *signature, size_t size) {
    if (attached == NULL) {
        return LEFT_TO_STOCK;
    }
    const tow_hash_id id = hash_id(hash);
    /* A size of 0 means that of the hash. */
    const tow_rsa_claim claim = {NULL, id, digest, tow_hash_size(id), signature, size, NULL};
    if (id == TOW_SHA1 || digest == NULL ||
        (digest_size != 0 && digest_size != claim.digest_size) || !mbedtls_pk_can_do(pk, type) ||
        (type == MBEDTLS_PK_RSASSA_PSS) != (options != NULL)) {
        return decline(TOW_TLS_OTHER_SIGNATURE);
    }
    switch (mbedtls_pk_get_type(pk)) {
#ifdef MBEDTLS_RSA_C
    case MBEDTLS_PK_RSA:
        return verify_rsa(mbedtls_pk_rsa(*pk), options, hash, claim);
#endif
#ifdef MBEDTLS_ECDSA_C
    case MBEDTLS_PK_ECKEY:
    case MBEDTLS_PK_ECDSA:
        return verify_ecdsa(mbedtls_pk_ec(*pk), &claim);
#endif
    default:
        return decline(TOW_TLS_OTHER_SIGNATURE);
    }
}

int __wrap_mbedtls_pk_verify_ext(mbedtls_pk_type_t type, const void *options,
                                 mbedtls_pk_context *pk, mbedtls_md_type_t hash,
                                 const unsigned char *digest, size_t digest_size,
                                 const unsigned char *signature, size_t size) {
    const int result = verify(type, options, pk, hash, digest, digest_size, signature, size);
    return result != LEFT_TO_STOCK ? result
                                   : __real_mbedtls_pk_verify_ext(type, options, pk, hash, digest,
                                                                  digest_size, signature, size);
}

int __wrap_mbedtls_pk_verify_restartable(mbedtls_pk_context *pk, mbedtls_md_type_t hash,
                                         const unsigned char *digest, size_t digest_size,
                                         const unsigned char *signature, size_t size,
                                         mbedtls_pk_restart_ctx *restart) {
    const int result =
        verify(mbedtls_pk_get_type(pk), NULL, pk, hash, digest, digest_size, signature, size);
    return result != LEFT_TO_STOCK ? result
                                   : __real_mbedtls_pk_verify_restartable(
                                         pk, hash, digest, digest_size, signature, size, restart);
}
