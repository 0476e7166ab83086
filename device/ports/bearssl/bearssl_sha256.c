/* libtow's SHA-256, which has assembly for small cores, in place of BearSSL's. */
#include "tow_bearssl.h"
#include <string.h>
#include <tow/hash.h>

enum { DIGEST_SIZE = 32 };

typedef struct {
    const br_hash_class *vtable;
    tow_sha256 hash;
} context;

/* BearSSL keeps every hash in room that is made for its own. */
typedef char context_fits[sizeof(context) <= sizeof(br_sha256_context) ? 1 : -1];

static const br_hash_class sha256;

static void start(const br_hash_class **self) {
    *self = &sha256;
    tow_sha256_start(&((context *)self)->hash);
}

static void update(const br_hash_class **self, const void *data, size_t size) {
    tow_sha256_update(&((context *)self)->hash, data, size);
}

/* BearSSL may go on hashing afterwards. */
static void give_digest(const br_hash_class *const *self, void *digest) {
    tow_sha256 copy = ((const context *)self)->hash;
    tow_sha256_finish(&copy, digest);
}

/* Big-endian, since the CBC suites read a saved state as a digest. */
static uint64_t save(const br_hash_class *const *self, void *saved) {
    const tow_sha256 *hash = &((const context *)self)->hash;
    uint8_t *out = saved;
    for (size_t i = 0; i < DIGEST_SIZE / 4; i++, out += 4) {
        const uint32_t word = hash->state[i];
        out[0] = (uint8_t)(word >> 24);
        out[1] = (uint8_t)(word >> 16);
        out[2] = (uint8_t)(word >> 8);
        out[3] = (uint8_t)word;
    }
    return (uint64_t)hash->count[1] << 32 | hash->count[0];
}

static void restore(const br_hash_class **self, const void *saved, uint64_t count) {
    tow_sha256 *hash = &((context *)self)->hash;
    const uint8_t *in = saved;
    for (size_t i = 0; i < DIGEST_SIZE / 4; i++, in += 4) {
        hash->state[i] =
            (uint32_t)in[0] << 24 | (uint32_t)in[1] << 16 | (uint32_t)in[2] << 8 | in[3];
    }
    hash->count[0] = (uint32_t)count;
    hash->count[1] = (uint32_t)(count >> 32);
}

static const br_hash_class sha256 = {
    .context_size = sizeof(context),
    .desc = BR_HASHDESC_ID(br_sha256_ID) | BR_HASHDESC_OUT(DIGEST_SIZE) |
            BR_HASHDESC_STATE(DIGEST_SIZE) | BR_HASHDESC_LBLEN(6) | BR_HASHDESC_MD_PADDING |
            BR_HASHDESC_MD_PADDING_BE,
    .init = start,
    .update = update,
    .out = give_digest,
    .state = save,
    .set_state = restore,
};

typedef struct {
    br_hmac_key_context key;
    br_hmac_context hmac;
    uint8_t link[DIGEST_SIZE], block[DIGEST_SIZE];
} expansion;

static void append_seed(br_hmac_context *hmac, const char *label, size_t count,
                        const br_tls_prf_seed_chunk *seed) {
    br_hmac_update(hmac, label, strlen(label));
    for (size_t i = 0; i < count; i++) {
        br_hmac_update(hmac, seed[i].data, seed[i].len);
    }
}

/* The PRF of RFC 5246, section 5. BearSSL's own is tied to its own hash. */
static void expand(void *out, size_t size, const void *secret, size_t secret_size,
                   const char *label, size_t count, const br_tls_prf_seed_chunk *seed) {
    expansion e;
    br_hmac_key_init(&e.key, &sha256, secret, secret_size);
    br_hmac_init(&e.hmac, &e.key, 0);
    append_seed(&e.hmac, label, count, seed);
    for (size_t done = 0; done < size; done += DIGEST_SIZE) {
        br_hmac_out(&e.hmac, e.link);
        br_hmac_init(&e.hmac, &e.key, 0);
        br_hmac_update(&e.hmac, e.link, DIGEST_SIZE);
        append_seed(&e.hmac, label, count, seed);
        br_hmac_out(&e.hmac, e.block);
        memcpy((uint8_t *)out + done, e.block,
               size - done < DIGEST_SIZE ? size - done : DIGEST_SIZE);
        br_hmac_init(&e.hmac, &e.key, 0);
        br_hmac_update(&e.hmac, e.link, DIGEST_SIZE);
    }
    tow_wipe(&e, sizeof e);
}

void tow_bearssl_use_sha256(tow_bearssl *port) {
    br_ssl_engine_context *engine = &port->client.eng;
    br_x509_minimal_context *x509 = &port->x509;
    /* A hash that the client was set up without stays off. */
    if (br_ssl_engine_get_hash(engine, br_sha256_ID) != NULL) {
        br_ssl_engine_set_hash(engine, br_sha256_ID, &sha256);
        br_ssl_engine_set_prf_sha256(engine, expand);
    }
    if (br_multihash_getimpl(&x509->mhash, br_sha256_ID) != NULL) {
        br_x509_minimal_set_hash(x509, br_sha256_ID, &sha256);
    }
    if (x509->dn_hash_impl == &br_sha256_vtable) {
        x509->dn_hash_impl = &sha256;
    }
}
