/* Arithmetic that asks nothing of the modulus but a top word of all ones. */
#include "math/bignum.h"
#include "math/field_kernel.h"
#include "math/field_words.h"

void tow_field_reduce_once(const tow_field *field, uint32_t *out, const uint32_t *number,
                           unsigned carry) {
    const uint32_t *modulus = tow_field_modulus(field);
    size_t words = tow_field_words(field);
    unsigned borrow = tow_words_subtract_flash(out, number, modulus, words);
    tow_words_add_flash_if(out, modulus, borrow ^ carry, words);
}

void tow_field_add_any(const tow_field *field, uint32_t *out, const uint32_t *a,
                       const uint32_t *b) {
    tow_field_reduce_once(field, out, out, tow_words_add(out, a, b, tow_field_words(field)));
}

void tow_field_subtract_any(const tow_field *field, uint32_t *out, const uint32_t *a,
                            const uint32_t *b) {
    size_t words = tow_field_words(field);
    unsigned borrow = tow_words_subtract(out, a, b, words);
    tow_words_add_flash_if(out, tow_field_modulus(field), borrow, words);
}

void tow_field_halve_any(const tow_field *field, uint32_t *out, const uint32_t *a) {
    size_t words = tow_field_words(field);
    tow_field_copy(field, out, a);
    uint32_t above = tow_words_add_flash_if(out, tow_field_modulus(field), out[0] & 1, words);
    for (size_t i = words; i-- > 0;) {
        uint32_t word = out[i];
        out[i] = word >> 1 | above << 31;
        above = word;
    }
}

void tow_field_product(const tow_field *field, uint32_t *product, const uint32_t *a,
                       const uint32_t *b) {
    size_t words = tow_field_words(field);
    tow_field_set(field, product, 0);
    for (size_t i = 0; i < words; i++) {
        product[words + i] = tow_bignum_add_product(product + i, a, words, b[i]);
    }
}

/*
 * Trades each extra word, from the top, for that many times 2^bits - modulus. That difference is a
 * word shorter than the modulus, so at most one bit carries out, and taking it away carries no
 * more.
 */
void tow_field_reduce_long(const tow_field *field, uint32_t *out, uint32_t *number, size_t extra) {
    size_t words = tow_field_words(field);
    const uint32_t *modulus = tow_field_modulus(field);
    uint32_t *difference = out;
    tow_field_set(field, difference, 0);
    tow_words_subtract_flash(difference, difference, modulus, words);
    for (size_t i = extra; i-- > 0;) {
        uint32_t *low = number + i;
        uint32_t carry = tow_bignum_add_product(low, difference, words, low[words]);
        tow_words_subtract_flash(low, low, modulus, words);
        tow_words_add_flash_if(low, modulus, (unsigned)carry ^ 1, words);
    }
    tow_field_reduce_once(field, out, number, 0);
}

void tow_field_multiply_any(const tow_field *field, uint32_t *out, const uint32_t *a,
                            const uint32_t *b) {
    uint32_t product[2 * TOW_FIELD_MAX_WORDS];
    tow_field_product(field, product, a, b);
    tow_field_reduce_long(field, out, product, tow_field_words(field));
}

void tow_field_square_any(const tow_field *field, uint32_t *out, const uint32_t *a) {
    tow_field_multiply(field, out, a, a);
}
