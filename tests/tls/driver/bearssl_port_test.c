/* What the BearSSL port replaces, against BearSSL's own, where no honest server would reach. */
#include "bearssl/tow_bearssl.h"
#include "support/check.h"
#include <string.h>

static tow_bearssl port;
static uint32_t seed = 5;
static uint8_t data[300];

typedef struct {
    uint8_t digest[32], state[32], record_mac[32], keys[100];
} results;

static results compute(const br_hash_class *hash, br_tls_prf_impl prf, size_t size) {
    results made = {0};
    br_hash_compat_context state;
    hash->init(&state.vtable);
    hash->update(&state.vtable, data, size);
    hash->out(&state.vtable, made.digest);
    CHECK(hash->state(&state.vtable, made.state) == size);

    /* As the CBC suites do. */
    br_hmac_key_context key;
    br_hmac_context hmac;
    br_hmac_key_init(&key, hash, data, 32);
    br_hmac_init(&hmac, &key, 0);
    br_hmac_outCT(&hmac, data, size, 0, sizeof data, made.record_mac);

    const br_tls_prf_seed_chunk chunks[] = {{data + 1, size / 2}, {data + 2, 32}};
    prf(made.keys, size % sizeof made.keys, data, size, "label", 2, chunks);
    return made;
}

static void test_sha256(void) {
    const br_ssl_engine_context *engine = &port.client.eng;
    const br_hash_class *ours = br_multihash_getimpl(&engine->mhash, br_sha256_ID);
    CHECK(ours != &br_sha256_vtable && ours->desc == br_sha256_vtable.desc);
    for (size_t size = 0; size < sizeof data; size++) {
        seeded_bytes(&seed, data, sizeof data);
        const results got = compute(ours, engine->prf_sha256, size);
        const results expected = compute(&br_sha256_vtable, br_tls12_sha256_prf, size);
        CHECK(memcmp(&got, &expected, sizeof got) == 0);
    }
}

static int agrees_with_changed_point(size_t at, uint8_t change) {
    const uint8_t scalar[32] = {1, 2, 3};
    uint8_t point[65];
    CHECK(port.curves.mulgen(point, scalar, sizeof scalar, BR_EC_secp256r1) == sizeof point);
    point[at] ^= change;
    return port.curves.mul(point, sizeof point, scalar, sizeof scalar, BR_EC_secp256r1) != 0;
}

void run_tests(void) {
    br_ssl_client_init_full(&port.client, &port.x509, NULL, 0);
    tow_bearssl_use_sha256(&port);
    tow_bearssl_use_ecdh(&port);
    test_sha256();
    CHECK(agrees_with_changed_point(0, 0));
    for (size_t at = 0; at < 65; at += 16) {
        CHECK(!agrees_with_changed_point(at, 2));
    }
}
