/* MGF1 (RFC 8017, B.2.1). */
#include "core/bytes.h"
#include "core/stack.h"
#include "rsa/rsa_internal.h"

TOW_NOINLINE int tow_rsa_mask_block(const tow_hash *hash, uint8_t *data, size_t size,
                                    const uint8_t *seed, size_t seed_size, unsigned index) {
    size_t hash_size = tow_hash_size(hash->id);
    size_t offset = index * hash_size;
    if (offset >= size) {
        return 0;
    }
    uint8_t counter[4];
    uint8_t mask[TOW_HASH_MAX_SIZE];
    tow_store32_be(counter, index);
    hash->start(hash->context);
    hash->update(hash->context, seed, seed_size);
    hash->update(hash->context, counter, sizeof counter);
    hash->finish(hash->context, mask);

    size_t count = tow_min_size(size - offset, hash_size);
    for (size_t i = 0; i < count; i++) {
        data[offset + i] ^= mask[i];
    }
    tow_wipe(mask, sizeof mask);
    return 1;
}
