#include "core/bytes.h"
#include "core/stack.h"
#include "hash/blake2s_kernel.h"
#include "hash/sha_common.h"

/* For each round and each of its eight mixes, the two message words: one to a nibble. */
static const uint8_t message_order[10][8] TOW_FLASH = {
    {0x01, 0x23, 0x45, 0x67, 0x89, 0xab, 0xcd, 0xef},
    {0xea, 0x48, 0x9f, 0xd6, 0x1c, 0x02, 0xb7, 0x53},
    {0xb8, 0xc0, 0x52, 0xfd, 0xae, 0x36, 0x71, 0x94},
    {0x79, 0x31, 0xdc, 0xbe, 0x26, 0x5a, 0x40, 0xf8},
    {0x90, 0x57, 0x24, 0xaf, 0xe1, 0xbc, 0x68, 0x3d},
    {0x2c, 0x6a, 0x0b, 0x83, 0x4d, 0x75, 0xfe, 0x19},
    {0xc5, 0x1f, 0xed, 0x4a, 0x07, 0x63, 0x92, 0x8b},
    {0xdb, 0x7e, 0xc1, 0x39, 0x50, 0xf4, 0x86, 0x2a},
    {0x6f, 0xe9, 0xb3, 0x08, 0xc2, 0xd7, 0x14, 0xa5},
    {0xa2, 0x84, 0x76, 0x15, 0xfb, 0x9e, 0x3c, 0xd0}};

/* Mixes 0 to 3 take a column of the 4x4 state, and mixes 4 to 7 a diagonal. */
static void mix(uint32_t v[16], size_t index, uint32_t first, uint32_t second) {
    size_t slant = index / 4;
    uint32_t *a = &v[index & 3];
    uint32_t *b = &v[4 + ((index + slant) & 3)];
    uint32_t *c = &v[8 + ((index + 2 * slant) & 3)];
    uint32_t *d = &v[12 + ((index + 3 * slant) & 3)];

    *a += *b + first;
    *d = tow_rotate_right(*d ^ *a, 16);
    *c += *d;
    *b = tow_rotate_right(*b ^ *c, 12);
    *a += *b + second;
    *d = tow_rotate_right(*d ^ *a, 8);
    *c += *d;
    *b = tow_rotate_right(*b ^ *c, 7);
}

static TOW_NOINLINE void compress(uint32_t state[8], const uint32_t block[16], uint32_t count,
                                  uint32_t last) {
    uint32_t v[16];

    memcpy(v, state, 32);
    tow_flash_copy(v + 8, tow_sha256_iv, 32);
    v[12] ^= count;
    v[14] ^= last;
    for (size_t round = 0; round < 10; round++) {
        for (size_t index = 0; index < 8; index++) {
            uint8_t words = tow_flash_u8(&message_order[round][index]);
            mix(v, index, tow_load32_le((const uint8_t *)&block[words >> 4]),
                tow_load32_le((const uint8_t *)&block[words & 15]));
        }
    }
    for (size_t i = 0; i < 8; i++) {
        state[i] ^= v[i] ^ v[i + 8];
    }
}

void tow_blake2s_compress_portable(uint32_t state[8], const uint32_t block[16], uint32_t count,
                                   uint32_t last) {
    compress(state, block, count, last);
    tow_wipe_stack_medium();
}
