/* BLAKE2s-256 (RFC 7693). */
#include "core/bytes.h"
#include "hash/blake2s_kernel.h"
#include "hash/sha_common.h"
#include <tow/hash.h>
#include <tow/platform.h>

/* Fan-out 1, depth 1, no key, a digest of 32 bytes. */
#define PARAMETERS UINT32_C(0x01010020)

/* A full block stays buffered until more input shows that it is not the last. */
static size_t buffered(const tow_blake2s *hash) {
    return hash->count == 0 ? 0 : (size_t)((hash->count - 1) % TOW_BLAKE2S_BLOCK_SIZE) + 1;
}

void tow_blake2s_start(tow_blake2s *hash) {
    tow_flash_copy(hash->state, tow_sha256_iv, sizeof hash->state);
    hash->state[0] ^= PARAMETERS;
    hash->count = 0;
}

void tow_blake2s_update(tow_blake2s *hash, const uint8_t *data, size_t size) {
    while (size > 0) {
        size_t used = buffered(hash);
        if (used == TOW_BLAKE2S_BLOCK_SIZE) {
            tow_blake2s_compress(hash->state, hash->block, hash->count, 0);
            used = 0;
        }
        size_t taken = tow_min_size(size, TOW_BLAKE2S_BLOCK_SIZE - used);
        tow_copy((uint8_t *)hash->block + used, data, taken);
        hash->count += (uint32_t)taken;
        data += taken;
        size -= taken;
    }
}

void tow_blake2s_finish(tow_blake2s *hash, uint8_t digest[32]) {
    size_t used = buffered(hash);
    memset((uint8_t *)hash->block + used, 0, TOW_BLAKE2S_BLOCK_SIZE - used);
    tow_blake2s_compress(hash->state, hash->block, hash->count, TOW_BLAKE2S_LAST);
    for (size_t i = 0; i < 8; i++) {
        tow_store32_le(digest + 4 * i, hash->state[i]);
    }
    tow_wipe(hash, sizeof *hash);
}
