/* SHA-256 (FIPS 180-4). */
#include "core/bytes.h"
#include "hash/sha256_kernel.h"
#include "hash/sha_common.h"
#include <tow/hash.h>
#include <tow/platform.h>

const uint32_t tow_sha256_constants[64] TOW_FLASH = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static uint32_t expand(const uint32_t schedule[16], size_t round) {
    uint32_t early = schedule[(round + 1) & 15];
    uint32_t late = schedule[(round + 14) & 15];
    return schedule[round & 15] + schedule[(round + 9) & 15] +
           (tow_rotate_right(early, 7) ^ tow_rotate_right(early, 18) ^ early >> 3) +
           (tow_rotate_right(late, 17) ^ tow_rotate_right(late, 19) ^ late >> 10);
}

void tow_sha256_compress_portable(void *chain, const uint8_t *block) {
    uint32_t *state = chain;
    uint32_t schedule[16];
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];

    for (size_t round = 0; round < 64; round++) {
        uint32_t word = round < 16 ? tow_load32_be(block + 4 * round) : expand(schedule, round);
        schedule[round & 15] = word;
        word += h + tow_flash_u32(&tow_sha256_constants[round]) + (g ^ (e & (f ^ g))) +
                (tow_rotate_right(e, 6) ^ tow_rotate_right(e, 11) ^ tow_rotate_right(e, 25));
        h = g;
        g = f;
        f = e;
        e = d + word;
        word += ((a & b) | (c & (a | b))) +
                (tow_rotate_right(a, 2) ^ tow_rotate_right(a, 13) ^ tow_rotate_right(a, 22));
        d = c;
        c = b;
        b = a;
        a = word;
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
    state[4] += e;
    state[5] += f;
    state[6] += g;
    state[7] += h;
    tow_wipe(schedule, sizeof schedule);
}

static tow_sha_parts parts_of(tow_sha256 *hash) {
    tow_sha_parts parts = {hash->state, hash->count, hash->block, sizeof hash->block,
                           tow_sha256_compress};
    return parts;
}

void tow_sha256_update(tow_sha256 *hash, const uint8_t *data, size_t size) {
    tow_sha_parts parts = parts_of(hash);
    tow_sha_absorb(&parts, data, size);
}

void tow_sha256_start(tow_sha256 *hash) {
    tow_flash_copy(hash->state, tow_sha256_iv, sizeof hash->state);
    hash->count[0] = hash->count[1] = 0;
}

void tow_sha256_finish(tow_sha256 *hash, uint8_t digest[32]) {
    tow_sha_parts parts = parts_of(hash);
    tow_sha_pad(&parts);
    for (size_t i = 0; i < 8; i++) {
        tow_store32_be(digest + 4 * i, hash->state[i]);
    }
    tow_wipe(hash, sizeof *hash);
}

static void engine_update(void *hash, const uint8_t *data, size_t size) {
    tow_sha256_update(hash, data, size);
}

static void engine_start(void *hash) {
    tow_sha256_start(hash);
}

static void engine_finish(void *hash, uint8_t *digest) {
    tow_sha256_finish(hash, digest);
}

tow_hash tow_sha256_engine(tow_sha256 *hash) {
    tow_hash engine = {hash, engine_start, engine_update, engine_finish, TOW_SHA256};
    return engine;
}
