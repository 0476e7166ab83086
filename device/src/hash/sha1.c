/* SHA-1 (FIPS 180-4). */
#include "core/bytes.h"
#include "hash/sha_common.h"
#include <tow/hash.h>
#include <tow/platform.h>

static const uint32_t initial_state[5] TOW_FLASH = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476,
                                                    0xc3d2e1f0};

static uint32_t mix(size_t round, uint32_t b, uint32_t c, uint32_t d) {
    if (round < 20) {
        return (d ^ (b & (c ^ d))) + UINT32_C(0x5a827999);
    }
    if (round < 40) {
        return (b ^ c ^ d) + UINT32_C(0x6ed9eba1);
    }
    if (round < 60) {
        return ((b & c) | (d & (b | c))) + UINT32_C(0x8f1bbcdc);
    }
    return (b ^ c ^ d) + UINT32_C(0xca62c1d6);
}

static uint32_t expand(const uint32_t schedule[16], size_t round) {
    return tow_rotate_right(schedule[round & 15] ^ schedule[(round + 2) & 15] ^
                                schedule[(round + 8) & 15] ^ schedule[(round + 13) & 15],
                            31);
}

static void compress(void *chain, const uint8_t *block) {
    uint32_t *state = chain;
    uint32_t schedule[16];
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];

    for (size_t round = 0; round < 80; round++) {
        uint32_t word = round < 16 ? tow_load32_be(block + 4 * round) : expand(schedule, round);
        schedule[round & 15] = word;
        word += tow_rotate_right(a, 27) + mix(round, b, c, d) + e;
        e = d;
        d = c;
        c = tow_rotate_right(b, 2);
        b = a;
        a = word;
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
    state[4] += e;
    tow_wipe(schedule, sizeof schedule);
}

static tow_sha_parts parts_of(tow_sha1 *hash) {
    tow_sha_parts parts = {hash->state, hash->count, hash->block, sizeof hash->block, compress};
    return parts;
}

void tow_sha1_update(tow_sha1 *hash, const uint8_t *data, size_t size) {
    tow_sha_parts parts = parts_of(hash);
    tow_sha_absorb(&parts, data, size);
}

void tow_sha1_start(tow_sha1 *hash) {
    tow_flash_copy(hash->state, initial_state, sizeof hash->state);
    hash->count[0] = hash->count[1] = 0;
}

void tow_sha1_finish(tow_sha1 *hash, uint8_t digest[20]) {
    tow_sha_parts parts = parts_of(hash);
    tow_sha_pad(&parts);
    for (size_t i = 0; i < 5; i++) {
        tow_store32_be(digest + 4 * i, hash->state[i]);
    }
    tow_wipe(hash, sizeof *hash);
}

static void engine_update(void *hash, const uint8_t *data, size_t size) {
    tow_sha1_update(hash, data, size);
}

static void engine_start(void *hash) {
    tow_sha1_start(hash);
}

static void engine_finish(void *hash, uint8_t *digest) {
    tow_sha1_finish(hash, digest);
}

tow_hash tow_sha1_engine(tow_sha1 *hash) {
    tow_hash engine = {hash, engine_start, engine_update, engine_finish, TOW_SHA1};
    return engine;
}
