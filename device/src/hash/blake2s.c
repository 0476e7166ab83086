/* BLAKE2s-256 (RFC 7693). */
#include "hash/blake2s_internal.h"
#include "hash/blake2s_kernel.h"
#include "hash/sha_common.h"
#include <tow/hash.h>
#include <tow/platform.h>

/* Fan-out 1, depth 1, no key, a digest of 32 bytes. */
#define PARAMETERS UINT32_C(0x01010020)

/* A full block stays buffered until more input shows that it is not the last. */
static uint8_t buffered(const tow_blake2s *hash) {
    uint8_t used = (uint8_t)hash->count % TOW_BLAKE2S_BLOCK_SIZE;
    return used == 0 && hash->count != 0 ? TOW_BLAKE2S_BLOCK_SIZE : used;
}

void tow_blake2s_start(tow_blake2s *hash) {
#ifdef __AVR__
    tow_flash_copy(hash->state, tow_sha256_iv, sizeof hash->state);
#else
    tow_blake2s_copy_words(hash->state, tow_sha256_iv);
#endif
    hash->state[0] ^= PARAMETERS;
    hash->count = 0;
}

void tow_blake2s_update(tow_blake2s *hash, const uint8_t *data, size_t size) {
    while (size > 0) {
        uint8_t used = buffered(hash);
        if (used == TOW_BLAKE2S_BLOCK_SIZE) {
            tow_blake2s_compress(hash->state, hash->block, hash->count, 0);
            used = 0;
        }
        uint8_t taken = (uint8_t)tow_min_size(size, (uint8_t)(TOW_BLAKE2S_BLOCK_SIZE - used));
        tow_copy((uint8_t *)hash->block + used, data, taken);
        hash->count += taken;
        data += taken;
        size -= taken;
    }
}

void tow_blake2s_seal(tow_blake2s *hash) {
    uint8_t used = buffered(hash);
    memset((uint8_t *)hash->block + used, 0, (uint8_t)(TOW_BLAKE2S_BLOCK_SIZE - used));
    tow_blake2s_compress(hash->state, hash->block, hash->count, TOW_BLAKE2S_LAST);
}

void tow_blake2s_finish(tow_blake2s *hash, uint8_t digest[32]) {
    tow_blake2s_seal(hash);
    tow_blake2s_digest(digest, hash);
    tow_wipe(hash, sizeof *hash);
}
