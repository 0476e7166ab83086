/*
 * The PSS encoding of a digest (RFC 8017, 9.1.2), one bit shorter than the modulus:
 *
 *     masked(00 .. 00 01 <salt>) <H> BC      with H = hash(eight zeros, digest, salt)
 */
#include "core/bytes.h"
#include "rsa/rsa_internal.h"

#define TRAILER 0xBC

static int salted_hash_matches(const tow_hash *hash, const uint8_t *digest, const uint8_t *salt,
                               size_t salt_size, const uint8_t *expected) {
    size_t hash_size = tow_hash_size(hash->id);
    uint8_t found[TOW_HASH_MAX_SIZE] = {0};
    hash->start(hash->context);
    hash->update(hash->context, found, 8);
    hash->update(hash->context, digest, hash_size);
    hash->update(hash->context, salt, salt_size);
    hash->finish(hash->context, found);
    return tow_equal(found, expected, hash_size);
}

static int salt_fits(int wanted, int size) {
    return wanted >= 0 ? size == wanted : wanted >= TOW_RSA_SALT_AT_LEAST(size);
}

/*
 * Unmasks `encoded` in place, a block at each step, and then gives the verdict. `*steps_done`
 * starts at 0. The smallest key has room for the largest hash.
 */
static tow_status check(const tow_rsa_pss *pss, uint8_t *encoded, const uint8_t *digest,
                        const tow_rsa_power *key, uint8_t *steps_done) {
    size_t hash_size = tow_hash_size(pss->hash->id);
    const uint8_t *salted_hash = encoded + key->size - 1 - hash_size;
    unsigned top_bits = (tow_rsa_bits(key) - 1) % 8;
    if (encoded[0] >> top_bits != 0 || encoded[key->size - 1] != TRAILER) {
        return TOW_ERR_SIGNATURE;
    }

    uint8_t *block = top_bits == 0 ? encoded + 1 : encoded;
    if (tow_rsa_mask_block(pss->hash, block, (size_t)(salted_hash - block), salted_hash, hash_size,
                           (*steps_done)++)) {
        encoded[0] &= (uint8_t)((1U << top_bits) - 1);
        return TOW_PENDING;
    }
    while (block < salted_hash - 1 && *block == 0) {
        block++;
    }
    if (*block != 1) {
        return TOW_ERR_SIGNATURE;
    }

    const uint8_t *salt = block + 1;
    int salt_size = (int)(salted_hash - salt);
    if (!salt_fits(pss->salt_size, salt_size)) {
        return TOW_ERR_SIGNATURE;
    }
    return salted_hash_matches(pss->hash, digest, salt, (size_t)salt_size, salted_hash)
               ? TOW_OK
               : TOW_ERR_SIGNATURE;
}

void tow_rsa_pss_init(tow_rsa_pss *pss, const tow_hash *hash, int salt_size, uint8_t *buffer,
                      size_t buffer_size) {
    pss->check = check;
    pss->hash = hash;
    pss->buffer = buffer;
    pss->buffer_size = buffer_size;
    pss->salt_size = salt_size;
}
