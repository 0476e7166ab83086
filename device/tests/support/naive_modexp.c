#include "support/naive_modexp.h"

/* Little-endian words, with one to spare for a sum. */
typedef struct {
    uint32_t word[TOW_RSA_MAX_SIZE / 4 + 1];
    size_t count;
} number;

static void load(number *x, const uint8_t *bytes, size_t size) {
    *x = (number){.count = size / 4 + 1};
    for (size_t i = 0; i < size; i++) {
        x->word[i / 4] |= (uint32_t)bytes[size - 1 - i] << (8 * (i % 4));
    }
}

static void add_mod(number *x, const number *y, const number *modulus) {
    size_t top = x->count - 1;
    uint8_t carry = 0;
    for (size_t i = 0; i <= top; i++) {
        uint32_t before = x->word[i];
        x->word[i] += y->word[i] + carry;
        carry = carry ? x->word[i] <= before : x->word[i] < before;
    }
    while (top > 0 && x->word[top] == modulus->word[top]) {
        top--;
    }
    if (x->word[top] < modulus->word[top]) {
        return;
    }
    for (size_t i = 0; i < x->count; i++) {
        uint32_t before = x->word[i];
        x->word[i] -= modulus->word[i] + carry;
        carry = carry ? x->word[i] >= before : x->word[i] > before;
    }
}

static void multiply_mod(number *x, const number *y, const number *modulus) {
    number product = {.count = x->count};
    for (size_t bit = 32 * y->count; bit-- > 0;) {
        add_mod(&product, &product, modulus);
        if (y->word[bit / 32] >> (bit % 32) & 1) {
            add_mod(&product, x, modulus);
        }
    }
    *x = product;
}

void naive_modexp(uint8_t *out, const uint8_t *base, const tow_rsa_power *power) {
    number modulus, square, result;
    load(&modulus, power->n, power->size);
    load(&square, base, power->size);
    result = square;
    for (uint32_t bits = power->half_exponent; bits != 0; bits >>= 1) {
        multiply_mod(&square, &square, &modulus);
        if (bits & 1) {
            multiply_mod(&result, &square, &modulus);
        }
    }
    for (size_t i = 0; i < power->size; i++) {
        out[power->size - 1 - i] = (uint8_t)(result.word[i / 4] >> (8 * (i % 4)));
    }
}
