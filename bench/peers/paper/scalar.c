/* Arithmetic modulo a group's order, a bit at a time. libtow's cannot take one of 161 bits. */
#include "math/bignum.h"
#include "math/field_words.h"
#include "paper.h"

static unsigned add(scalar *a, const scalar *b) {
    return tow_words_add(a->words, a->words, b->words, SCALAR_WORDS);
}

static unsigned subtract(scalar *a, const scalar *b) {
    return tow_words_subtract(a->words, a->words, b->words, SCALAR_WORDS);
}

scalar scalar_load(const uint8_t *bytes, size_t size) {
    scalar k = {{0}};
    tow_bignum_load(k.words, bytes, size);
    return k;
}

unsigned scalar_bit(const scalar *k, int position) {
    return k->words[position / 32] >> position % 32 & 1;
}

int scalar_length(const scalar *k) {
    int length = 32 * SCALAR_WORDS;
    while (length > 0 && !scalar_bit(k, length - 1)) {
        length--;
    }
    return length;
}

int scalar_below(const scalar *a, const scalar *b) {
    uint32_t difference[SCALAR_WORDS];
    return (int)tow_words_subtract(difference, a->words, b->words, SCALAR_WORDS);
}

void scalar_reduce(scalar *a, const scalar *n) {
    if (!scalar_below(a, n)) {
        subtract(a, n);
    }
}

void scalar_add(scalar *sum, const scalar *a, const scalar *n) {
    add(sum, a);
    scalar_reduce(sum, n);
}

scalar scalar_multiply(const scalar *a, const scalar *b, const scalar *n) {
    scalar product = {{0}};
    for (int position = scalar_length(b) - 1; position >= 0; position--) {
        scalar_add(&product, &product, n);
        if (scalar_bit(b, position)) {
            scalar_add(&product, a, n);
        }
    }
    return product;
}

/* Binary Euclid. Each remainder, times the quotient, stays equal to its weight modulo n. */
scalar scalar_divide(scalar dividend, scalar divisor, const scalar *n) {
    const scalar one = {{1}};
    scalar remainders[2] = {divisor, *n};
    scalar weights[2] = {dividend, {{0}}};
    int odd = 1;
    while (!scalar_below(&remainders[!odd], &one)) {
        if (scalar_bit(&remainders[!odd], 0)) {
            odd ^= scalar_below(&remainders[!odd], &remainders[odd]);
            subtract(&remainders[!odd], &remainders[odd]);
            if (subtract(&weights[!odd], &weights[odd])) {
                add(&weights[!odd], n);
            }
        }
        if (scalar_bit(&weights[!odd], 0)) {
            add(&weights[!odd], n);
        }
        tow_bignum_shift_right(remainders[!odd].words, SCALAR_WORDS, 1);
        tow_bignum_shift_right(weights[!odd].words, SCALAR_WORDS, 1);
    }
    return weights[odd];
}
