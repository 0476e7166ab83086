/* Each hash at the lengths where its padding changes, with the input in pieces of random size. */
#include "support/check.h"
#include "support/hex.h"
#include <tow/hash.h>

static const uint16_t lengths[] = {0, 1, 55, 56, 63, 64, 65, 111, 112, 127, 128, 129, 260};
#define LENGTH_COUNT (sizeof lengths / sizeof lengths[0])

/* From OpenSSL: the start of the hash of the digests for all those lengths, in order. */
static const char sha1_expected[] TOW_FLASH = "2350fd42c994f7d9127d296ce7a0aca445df9a06";
static const char sha256_expected[] TOW_FLASH = "4f89da00e08606c94cbcb1d2ae02e69d7a17d65b";
static const char sha384_expected[] TOW_FLASH = "441faf167583a9be1997690d8c25a9acde60beef";
static const char sha512_expected[] TOW_FLASH = "508b7c4d56a987586dab9b15fd939b87d95beb1e";
static const char blake2s_expected[] TOW_FLASH = "569270bafbec57c118a4e143f68bf081a99613ab";

static void check_hash(tow_hash hash, size_t state_size, size_t size, const char *expected) {
    static uint8_t input[260];
    static uint8_t digests[LENGTH_COUNT * TOW_HASH_MAX_SIZE];
    uint32_t seed = 1;
    seeded_bytes(&seed, input, sizeof input);

    for (size_t i = 0; i < LENGTH_COUNT; i++) {
        hash.start(hash.context);
        for (size_t at = 0; at < lengths[i];) {
            size_t piece = (size_t)(seeded_word(&seed) % (lengths[i] - at + 1));
            hash.update(hash.context, input + at, piece);
            at += piece;
        }
        hash.finish(hash.context, digests + i * size);
    }
    hash.start(hash.context);
    hash.update(hash.context, digests, LENGTH_COUNT * size);
    hash.finish(hash.context, input);
    CHECK(hex_matches(input, expected));
    CHECK(is_wiped(hash.context, state_size));
}

static void check_sha(tow_hash hash, size_t state_size, const char *expected) {
    check_hash(hash, state_size, tow_hash_size(hash.id), expected);
}

static void blake2s_start(void *hash) {
    tow_blake2s_start(hash);
}

static void blake2s_update(void *hash, const uint8_t *data, size_t size) {
    tow_blake2s_update(hash, data, size);
}

static void blake2s_finish(void *hash, uint8_t *digest) {
    tow_blake2s_finish(hash, digest);
}

void run_tests(void) {
    static tow_sha1 sha1;
    static tow_sha256 sha256;
    static tow_sha512 sha512;
    static tow_blake2s blake2s;
    tow_hash blake2s_engine = {&blake2s, blake2s_start, blake2s_update, blake2s_finish, TOW_SHA256};

    check_sha(tow_sha1_engine(&sha1), sizeof sha1, sha1_expected);
    check_sha(tow_sha256_engine(&sha256), sizeof sha256, sha256_expected);
    check_sha(tow_sha384_engine(&sha512), sizeof sha512, sha384_expected);
    check_sha(tow_sha512_engine(&sha512), sizeof sha512, sha512_expected);
    check_hash(blake2s_engine, sizeof blake2s, 32, blake2s_expected);
    CHECK(tow_hash_size((tow_hash_id)0) == 0 && tow_hash_size((tow_hash_id)5) == 0);
}
