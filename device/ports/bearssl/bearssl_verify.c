/* The hooks for signatures. */
#include "bearssl_internal.h"
#include <string.h>

typedef struct {
    tow_hash_id id;
    int bearssl_id;
} hash_ids;

/* Zeros unless the OID, which has its length in front, is that of SHA-256, SHA-384 or SHA-512. */
static hash_ids identify(const unsigned char *oid) {
    static const hash_ids known[] = {
        {TOW_SHA256, br_sha256_ID}, {TOW_SHA384, br_sha384_ID}, {TOW_SHA512, br_sha512_ID}};
    const unsigned char *sha256 = BR_HASH_OID_SHA256;
    const size_t last = sha256[0];
    if (oid == NULL || oid[0] != last || memcmp(oid, sha256, last) != 0 || oid[last] < 1 ||
        oid[last] > 3) {
        return (hash_ids){0};
    }
    return known[oid[last] - 1];
}

/*
 * BearSSL asks which digest a signature holds, where libtow asks whether it holds a given one. So
 * each hook puts the expected digest in `digest` first, and BearSSL compares it again afterwards.
 */
static uint32_t verify_rsa(tow_tls *tls, br_rsa_pkcs1_vrfy stock, const unsigned char *signature,
                           size_t size, const unsigned char *oid, size_t digest_size,
                           const br_rsa_public_key *public_key, unsigned char *digest) {
    const tow_rsa_key key = rsa_key_of(public_key);
    const tow_rsa_claim claim = {&key, identify(oid).id, digest, digest_size, signature, size,
                                 NULL};
    const tow_status status = tow_tls_verify_rsa(tls, &claim);
    if (status == TOW_TLS_DECLINED) {
        return stock(signature, size, oid, digest_size, public_key, digest);
    }
    return status == TOW_OK;
}

static uint32_t certificate_rsa(const unsigned char *signature, size_t size,
                                const unsigned char *oid, size_t digest_size,
                                const br_rsa_public_key *key, unsigned char *digest) {
    const tow_bearssl *port = PORT_OF(signature, x509.cert_sig);
    memcpy(digest, port->x509.tbs_hash, digest_size);
    return verify_rsa(port->tls, port->stock_certificate_rsa, signature, size, oid, digest_size,
                      key, digest);
}

/* What the server signs in ServerKeyExchange (RFC 8422, 5.4). */
static void hash_key_exchange(unsigned char *digest, const br_hash_class *hash,
                              const br_ssl_engine_context *engine) {
    enum { NAMED_CURVE = 3 };
    const unsigned char curve[] = {NAMED_CURVE, 0, engine->ecdhe_curve, engine->ecdhe_point_len};
    br_hash_compat_context state;
    hash->init(&state.vtable);
    hash->update(&state.vtable, engine->client_random, sizeof engine->client_random);
    hash->update(&state.vtable, engine->server_random, sizeof engine->server_random);
    hash->update(&state.vtable, curve, sizeof curve);
    hash->update(&state.vtable, engine->ecdhe_point, engine->ecdhe_point_len);
    hash->out(&state.vtable, digest);
}

static uint32_t handshake_rsa(const unsigned char *signature, size_t size, const unsigned char *oid,
                              size_t digest_size, const br_rsa_public_key *key,
                              unsigned char *digest) {
    const tow_bearssl *port = PORT_OF(signature, client.eng.pad);
    const br_ssl_engine_context *engine = &port->client.eng;
    const int id = identify(oid).bearssl_id;
    if (id != 0) {
        /* BearSSL has just used this hash, so the engine has it. */
        hash_key_exchange(digest, br_multihash_getimpl(&engine->mhash, id), engine);
    }
    return verify_rsa(port->tls, port->stock_handshake_rsa, signature, size, oid, digest_size, key,
                      digest);
}

static uint32_t verify_ecdsa(tow_tls *tls, br_ecdsa_vrfy stock, const br_ec_impl *curves,
                             const void *digest, size_t digest_size,
                             const br_ec_public_key *public_key, const void *signature,
                             size_t size) {
    const int curve = public_key->curve;
    const tow_ecdsa_key key = {curve == BR_EC_secp256r1 ? TOW_P256 : TOW_P384, public_key->q,
                               public_key->qlen};
    /* A curve that the client lacks, or a compressed key, must fail as it does without us. */
    const int is_ours = (curve == BR_EC_secp256r1 || curve == BR_EC_secp384r1) &&
                        (curves->supported_curves >> curve & 1) &&
                        key.point_size == 1 + 2 * tow_curve_size(key.curve);
    const tow_status status =
        is_ours ? tow_tls_verify_ecdsa(tls, &key, digest, digest_size, signature, size)
                : tow_tls_decline(tls, TOW_TLS_ECDSA_SIGNATURE);
    if (status == TOW_TLS_DECLINED) {
        return stock(curves, digest, digest_size, public_key, signature, size);
    }
    return status == TOW_OK;
}

static uint32_t certificate_ecdsa(const br_ec_impl *curves, const void *digest, size_t digest_size,
                                  const br_ec_public_key *key, const void *signature, size_t size) {
    const tow_bearssl *port = PORT_OF(signature, x509.cert_sig);
    return verify_ecdsa(port->tls, port->stock_certificate_ecdsa, curves, digest, digest_size, key,
                        signature, size);
}

static uint32_t handshake_ecdsa(const br_ec_impl *curves, const void *digest, size_t digest_size,
                                const br_ec_public_key *key, const void *signature, size_t size) {
    const tow_bearssl *port = PORT_OF(signature, client.eng.pad);
    return verify_ecdsa(port->tls, port->stock_handshake_ecdsa, curves, digest, digest_size, key,
                        signature, size);
}

void tow_bearssl_attach(tow_bearssl *port, tow_tls *tls) {
    br_ssl_engine_context *engine = &port->client.eng;
    br_x509_minimal_context *x509 = &port->x509;
    port->tls = tls;
    /* An algorithm that the client was set up without stays off. */
    if (x509->irsa != NULL && x509->irsa != certificate_rsa) {
        port->stock_certificate_rsa = x509->irsa;
        br_x509_minimal_set_rsa(x509, certificate_rsa);
    }
    if (x509->iecdsa != NULL && x509->iecdsa != certificate_ecdsa) {
        port->stock_certificate_ecdsa = x509->iecdsa;
        br_x509_minimal_set_ecdsa(x509, x509->iec, certificate_ecdsa);
    }
    if (engine->irsavrfy != NULL && engine->irsavrfy != handshake_rsa) {
        port->stock_handshake_rsa = engine->irsavrfy;
        br_ssl_engine_set_rsavrfy(engine, handshake_rsa);
    }
    if (engine->iecdsa != NULL && engine->iecdsa != handshake_ecdsa) {
        port->stock_handshake_ecdsa = engine->iecdsa;
        br_ssl_engine_set_ecdsa(engine, handshake_ecdsa);
    }
}
