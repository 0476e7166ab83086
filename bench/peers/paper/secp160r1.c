/* The field of secp160r1, whose prime is 2^160 - 2^31 - 1. */
#include "math/bignum.h"
#include "math/field_kernel.h"
#include "math/field_words.h"
#include "paper.h"

#define WORDS 5
#define WRAP 0x80000001U /* 2^160 mod p */

static const uint32_t prime[WORDS] = {0x7FFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF};

static void multiply(const tow_field *field, uint32_t *out, const uint32_t *a, const uint32_t *b) {
    uint32_t product[2 * WORDS];
    uint32_t wrapped[WORDS] = {0};
    tow_field_product(field, product, a, b);
    uint32_t top = tow_bignum_add_product(product, product + WORDS, WORDS, WRAP);
    wrapped[1] = tow_bignum_add_product(wrapped, &top, 1, WRAP);
    tow_field_reduce_once(field, out, product, tow_words_add(product, product, wrapped, WORDS));
}

const tow_field paper_secp160r1 = {
    .multiply = multiply,
    .square = tow_field_square_any,
    .add = tow_field_add_any,
    .subtract = tow_field_subtract_any,
    .halve = tow_field_halve_any,
    .modulus = prime,
    .words = WORDS,
};
