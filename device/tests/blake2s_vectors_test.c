/* BLAKE2s against its published vectors, whose keys and messages count up from 0. */
#include "core/flash.h"
#include "support/check.h"
#include <tow/hash.h>

#include "blake2s_vectors.h"

enum { VECTOR_SIZE = 2 + 32 };

static uint8_t counting[255];

/* libtow has no keyed hash, but a key is only a parameter and a first block. */
static void add_key(tow_blake2s *hash, uint8_t size) {
    uint8_t block[64] = {0};
    memcpy(block, counting, size);
    hash->state[0] ^= (uint32_t)size << 8;
    tow_blake2s_update(hash, block, sizeof block);
}

void run_tests(void) {
    size_t checked = 0;
    for (size_t i = 0; i < sizeof counting; i++) {
        counting[i] = (uint8_t)i;
    }
    for (size_t at = 0; at + VECTOR_SIZE <= sizeof blake2s_vectors; at += VECTOR_SIZE) {
        uint8_t vector[VECTOR_SIZE];
        uint8_t digest[32];
        tow_blake2s hash;
        tow_flash_copy(vector, blake2s_vectors + at, sizeof vector);
        tow_blake2s_start(&hash);
        if (vector[0] > 0) {
            add_key(&hash, vector[0]);
        }
        tow_blake2s_update(&hash, counting, vector[1]);
        tow_blake2s_finish(&hash, digest);
        CHECK(memcmp(digest, vector + 2, sizeof digest) == 0);
        checked += VECTOR_SIZE;
    }
    /* Where the vectors are absent, their generator says so and writes one byte. */
    CHECK(checked == sizeof blake2s_vectors || sizeof blake2s_vectors == 1);
}
