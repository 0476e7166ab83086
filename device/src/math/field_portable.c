#include "math/bignum.h"
#include "math/field_kernel.h"

/* out = a + (modulus & mask). Returns the carry. */
static uint32_t add_modulus(const tow_field *field, uint32_t *out, const uint32_t *a,
                            uint32_t mask) {
    const uint32_t *modulus = tow_field_modulus(field);
    uint64_t total = 0;
    for (size_t i = 0; i < tow_field_words(field); i++) {
        total += (uint64_t)a[i] + (tow_flash_u32(&modulus[i]) & mask);
        out[i] = (uint32_t)total;
        total >>= 32;
    }
    return (uint32_t)total;
}

void tow_field_add_portable(uint32_t *out, const uint32_t *a, const uint32_t *b,
                            const tow_field *field) {
    const uint32_t *modulus = tow_field_modulus(field);
    uint64_t total = 1;
    for (size_t i = 0; i < tow_field_words(field); i++) {
        total += (uint64_t)a[i] + b[i] + (uint32_t)~tow_flash_u32(&modulus[i]);
        out[i] = (uint32_t)total;
        total >>= 32;
    }
    add_modulus(field, out, out, (uint32_t)total - 1);
}

void tow_field_subtract_portable(uint32_t *out, const uint32_t *a, const uint32_t *b,
                                 const tow_field *field) {
    uint64_t total = 1;
    for (size_t i = 0; i < tow_field_words(field); i++) {
        total += (uint64_t)a[i] + (uint32_t)~b[i];
        out[i] = (uint32_t)total;
        total >>= 32;
    }
    add_modulus(field, out, out, (uint32_t)total - 1);
}

void tow_field_halve_portable(uint32_t *out, const uint32_t *a, const tow_field *field) {
    size_t words = tow_field_words(field);
    uint32_t carry = add_modulus(field, out, a, 0 - (a[0] & 1));
    tow_bignum_shift_right(out, words, 1);
    out[words - 1] |= carry << 31;
}

void tow_field_multiply_portable(uint32_t *out, const uint32_t *a, const uint32_t *b,
                                 const tow_field *field) {
    size_t words = tow_field_words(field);
    uint32_t product[2 * TOW_FIELD_MAX_WORDS];
    uint32_t modulus[TOW_FIELD_MAX_WORDS];
    tow_field_set(field, product, 0);
    for (size_t i = 0; i < words; i++) {
        product[words + i] = tow_bignum_add_product(product + i, a, words, b[i]);
    }

    /* Once the inputs are used up, `out` can hold 2^bits - modulus, which is a word shorter. */
    tow_flash_copy(modulus, tow_field_modulus(field), 4 * words);
    tow_field_set(field, out, 0);
    tow_bignum_subtract_masked(out, modulus, words, UINT32_MAX);
    for (size_t i = words; i-- > 0;) {
        uint32_t carry = tow_bignum_add_product(product + i, out, words, product[words + i]);
        tow_bignum_subtract_masked(product + i, modulus, words, 0 - carry);
    }
    tow_field_reduce(field, product);
    tow_field_copy(field, out, product);
}

void tow_field_square_portable(uint32_t *out, const uint32_t *a, const tow_field *field) {
    tow_field_multiply(field, out, a, a);
}
