/*
 * Reduces each number of a witness modulo the secret prime, and hashes it, as it streams past.
 * Both work from the hash's one block, so a byte is copied once, and cannot change in between.
 */
#include "core/bytes.h"
#include "core/flash.h"
#include "hash/blake2s_kernel.h"
#include "math/modp.h"
#include "rsa/rsa_internal.h"
#include "rsa/witness.h"

#define BLOCK_SIZE TOW_BLAKE2S_BLOCK_SIZE
#define UNIT_SIZE 16

/* What up to 16 challenges of 128 bits add to the quotient. */
#define CHALLENGE_GROWTH 17

/* The transcript's last block. */
enum { FORM_AT = 32, EXPONENT_AT = 33, SIZE_AT = 37, TAG_AT = 39, TAG_SIZE = 17 };
static const char tag[] TOW_FLASH = "towrope witness 1";

static void count_steps(uint32_t half_exponent, uint8_t *steps, uint8_t *degree) {
    unsigned digit = tow_witness_digit(half_exponent, 0);
    unsigned count = 0;
    unsigned largest = 0;
    for (uint32_t rest = half_exponent >> 1; rest != 0; rest >>= 2) {
        count++;
        largest = 4 + digit > largest ? 4 + digit : largest;
        digit = (unsigned)rest & 3;
    }
    *steps = (uint8_t)(digit == 1 ? count : count + 1);
    *degree = (uint8_t)(count == 0 ? digit : largest);
}

static unsigned quotient_size(unsigned size, unsigned steps, unsigned degree) {
    return (degree - 1) * size + (steps > 1 ? CHALLENGE_GROWTH : 0);
}

uint16_t tow_witness_size(const tow_rsa_power *power) {
    uint8_t steps = 0;
    uint8_t degree = 0;
    count_steps(power->half_exponent, &steps, &degree);
    return (uint16_t)((steps - 1U) * power->size + quotient_size(power->size, steps, degree));
}

tow_status tow_witness_begin(tow_witness *witness, const tow_prime *prime) {
    if (!tow_modp_usable(prime)) {
        return TOW_ERR_PRIME;
    }
    witness->prime = prime;
    count_steps(witness->power.half_exponent, &witness->steps, &witness->degree);
    tow_blake2s_start(&witness->hash);
    memset(witness->residues, 0, sizeof witness->residues);
    witness->left = witness->power.size;
    witness->used = 0;
    witness->slot = 0;
    witness->stage = 0;
    witness->order = 0;
    return TOW_OK;
}

static uint8_t *block_of(tow_witness *witness) {
    return (uint8_t *)witness->hash.block;
}

static void hash_block(tow_witness *witness, unsigned size, uint32_t last) {
    tow_blake2s *hash = &witness->hash;
    hash->count += size;
    tow_blake2s_compress(hash->state, hash->block, hash->count, last);
}

/*
 * Pads the `used` bytes of the block with zeros, and folds them into a residue in whole units. A
 * single step has no challenge, and so hashes nothing.
 */
static void take_block(tow_witness *witness, unsigned slot, size_t used, int hashed) {
    size_t words = BLOCK_SIZE / 4;
    if (used < BLOCK_SIZE) {
        memset(block_of(witness) + used, 0, BLOCK_SIZE - used);
        words = (used + UNIT_SIZE - 1) / UNIT_SIZE * (UNIT_SIZE / 4);
    }
    tow_modp_fold(witness->residues[slot], witness->prime, witness->hash.block, words);
    if (hashed && witness->steps > 1) {
        hash_block(witness, BLOCK_SIZE, 0);
    }
}

static void take_from_memory(tow_witness *witness, unsigned slot, const uint8_t *big_endian) {
    for (size_t left = witness->power.size; left > 0;) {
        size_t count = tow_min_size(left, BLOCK_SIZE);
        left -= count;
        tow_copy_reversed(block_of(witness), big_endian + left, count);
        take_block(witness, slot, count, 1);
    }
}

static void next_number(tow_witness *witness) {
    witness->left = witness->power.size;
    witness->order = 0;
    if (++witness->slot == witness->steps) {
        witness->slot = TOW_WITNESS_QUOTIENT;
        witness->left = (uint16_t)quotient_size(witness->left, witness->steps, witness->degree);
    }
}

void tow_witness_give_base(tow_witness *witness, const uint8_t *x) {
    take_from_memory(witness, 0, x);
    next_number(witness);
}

/* The highest byte so far that differs from the modulus's decides which number is larger. */
static void compare_with_modulus(tow_witness *witness, const uint8_t *piece, size_t count) {
    const uint8_t *n = witness->power.n + witness->left;
    for (; count > 0; count--, n++) {
        if (piece[count - 1] != *n) {
            witness->order = piece[count - 1] < *n ? -1 : 1;
            return;
        }
    }
}

static void pad_quotient(tow_witness *witness) {
    size_t size = quotient_size(witness->power.size, witness->steps, witness->degree);
    size_t folded = (size + UNIT_SIZE - 1) / UNIT_SIZE;
    size_t wanted = (size_t)(witness->degree - 1U) * (tow_witness_units(witness) + 1);
    memset(block_of(witness), 0, UNIT_SIZE);
    for (; folded < wanted; folded++) {
        tow_modp_fold(witness->residues[TOW_WITNESS_QUOTIENT], witness->prime, witness->hash.block,
                      UNIT_SIZE / 4);
    }
}

/*
 * The quotient is read only once, so aligned units of it need no copy. Returns the bytes taken,
 * which stop short of the piece's end: the number's last bytes must go through the block.
 */
static size_t fold_in_place(tow_witness *witness, const uint8_t *piece, size_t size) {
    size_t count = (tow_min_size(size, witness->left) - 1) / UNIT_SIZE * UNIT_SIZE;
    if (count == 0 || witness->used != 0 || (uintptr_t)piece % sizeof(uint32_t) != 0) {
        return 0;
    }
    tow_modp_fold(witness->residues[TOW_WITNESS_QUOTIENT], witness->prime,
                  (const uint32_t *)(const void *)piece, count / 4);
    witness->left = (uint16_t)(witness->left - count);
    return count;
}

tow_status tow_witness_feed(tow_witness *witness, const uint8_t *piece, size_t size) {
    while (size > 0) {
        int is_quotient = witness->slot == TOW_WITNESS_QUOTIENT;
        if (is_quotient) {
            size_t taken = fold_in_place(witness, piece, size);
            piece += taken;
            size -= taken;
        }
        size_t count = tow_min_size(tow_min_size(size, witness->left), BLOCK_SIZE - witness->used);
        uint8_t *copy = block_of(witness) + witness->used;
        tow_copy(copy, piece, count);
        piece += count;
        size -= count;
        witness->left = (uint16_t)(witness->left - count);
        witness->used = (uint8_t)(witness->used + count);

        /* The quotient has no bound but its size, and depends on the challenges. */
        if (!is_quotient) {
            compare_with_modulus(witness, copy, count);
        }
        if (witness->used == BLOCK_SIZE || witness->left == 0) {
            take_block(witness, witness->slot, witness->used, !is_quotient);
            witness->used = 0;
        }
        if (witness->left > 0) {
            continue;
        }
        if (is_quotient) {
            pad_quotient(witness);
            break;
        }
        if (witness->order >= 0) {
            return TOW_ERR_HINT_RANGE;
        }
        next_number(witness);
    }
    return TOW_PENDING;
}

tow_status tow_witness_feed_after_result(tow_witness *witness, uint8_t *y, uint16_t *y_left,
                                         const uint8_t *piece, size_t size) {
    size_t count = tow_min_size(size, *y_left);
    tow_copy(y + witness->power.size - *y_left, piece, count);
    *y_left = (uint16_t)(*y_left - count);
    return tow_witness_feed(witness, piece + count, size - count);
}

void tow_witness_take_modulus(tow_witness *witness) {
    take_from_memory(witness, TOW_WITNESS_MODULUS, witness->power.n);
}

/* The digest stands for this y in the hash, which saves hashing the padding. */
static void take_pkcs1(tow_witness *witness, const tow_rsa_claim *claim) {
    size_t size = witness->power.size;
    for (size_t offset = 0; offset < size; offset += BLOCK_SIZE) {
        size_t count = tow_min_size(size - offset, BLOCK_SIZE);
        tow_rsa_pkcs1_encode(block_of(witness), offset, count, claim, size);
        take_block(witness, witness->steps, count, 0);
    }
}

static void close_transcript(tow_witness *witness, const tow_rsa_claim *pkcs1) {
    uint8_t *block = block_of(witness);
    memset(block, 0, BLOCK_SIZE);
    if (pkcs1 != NULL) {
        tow_copy(block, pkcs1->digest, pkcs1->digest_size);
        if (pkcs1->digest_size > FORM_AT) {
            hash_block(witness, BLOCK_SIZE, 0);
            memset(block, 0, BLOCK_SIZE);
        }
        block[FORM_AT] = (uint8_t)pkcs1->hash;
    }
    tow_store32_le(block + EXPONENT_AT, witness->power.half_exponent);
    block[SIZE_AT] = (uint8_t)witness->power.size;
    block[SIZE_AT + 1] = (uint8_t)(witness->power.size >> 8);
    tow_flash_copy(block + TAG_AT, tag, TAG_SIZE);
    hash_block(witness, TAG_AT + TAG_SIZE, TOW_BLAKE2S_LAST);
}

void tow_witness_take_result(tow_witness *witness, const uint8_t *y, const tow_rsa_claim *claim) {
    if (y != NULL) {
        take_from_memory(witness, witness->steps, y);
    } else {
        take_pkcs1(witness, claim);
    }
    if (witness->steps > 1) {
        close_transcript(witness, y != NULL ? NULL : claim);
    }
}
