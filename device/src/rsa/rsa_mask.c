/* MGF1 (RFC 8017, B.2.1). */
#include "core/bytes.h"
#include "rsa/rsa_internal.h"

void tow_rsa_mask(const tow_hash *hash, uint8_t *data, size_t size, const uint8_t *seed,
                  size_t seed_size) {
    uint8_t mask[TOW_HASH_MAX_SIZE];
    for (uint32_t index = 0; size > 0; index++) {
        uint8_t counter[4];
        tow_store32_be(counter, index);
        hash->start(hash->context);
        hash->update(hash->context, seed, seed_size);
        hash->update(hash->context, counter, sizeof counter);
        hash->finish(hash->context, mask);

        size_t count = tow_min_size(size, tow_hash_size(hash->id));
        for (size_t i = 0; i < count; i++) {
            *data++ ^= mask[i];
        }
        size -= count;
    }
    tow_wipe(mask, sizeof mask);
}
