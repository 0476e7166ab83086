/* The three ways to multiply points. Their tables are built on the stack, on every call. */
#include "math/bignum.h"
#include "math/field_words.h"
#include "paper.h"
#include <string.h>

#define ODD_MULTIPLES 8 /* P, 3P ... 15P */
#define JOINT_WIDTH 2
#define JOINT_SIDE (1U << JOINT_WIDTH)
#define JOINT_ENTRIES (JOINT_SIDE * JOINT_SIDE)

/* Each curve's tables take only the room that they need. */
#define ON_STACK(field, count) ((uint32_t *)__builtin_alloca((count)*tow_field_size(field)))

static void set_infinite(const tow_field *field, uint32_t *sum) {
    memset(sum, 0, 3 * tow_field_size(field));
}

static void add(const tow_field *field, uint32_t *sum, const uint32_t *point, int negated) {
    uint32_t copy[2 * TOW_P256_WORDS];
    uint32_t *y = copy + tow_field_words(field);
    memcpy(copy, point, 2 * tow_field_size(field));
    if (negated) {
        tow_field_negate(field, y, y);
    }
    tow_jacobian_add(field, sum, copy);
}

void make_affine(const tow_field *field, uint32_t *point) {
    uint32_t *z = point + 2 * tow_field_words(field);
    tow_field_invert(field, z, z);
    tow_point_scale(field, point, z);
}

void multiply_plain(const tow_field *field, uint32_t *sum, const scalar *k, const uint32_t *p) {
    set_infinite(field, sum);
    for (int position = scalar_length(k) - 1; position >= 0; position--) {
        tow_jacobian_double(field, sum);
        if (scalar_bit(k, position)) {
            add(field, sum, p, 0);
        }
    }
}

/* The non-adjacent form, with odd digits from -15 to 15. Returns its length. */
static int recode(int8_t *digits, scalar k) {
    const scalar one = {{1}};
    const scalar carry = {{4 * ODD_MULTIPLES}};
    int length = 0;
    while (!scalar_below(&k, &one)) {
        int digit = scalar_bit(&k, 0) ? (int)(k.words[0] % (4 * ODD_MULTIPLES)) : 0;
        k.words[0] -= (uint32_t)digit;
        if (digit > 2 * ODD_MULTIPLES) {
            digit -= 4 * ODD_MULTIPLES;
            tow_words_add(k.words, k.words, carry.words, SCALAR_WORDS);
        }
        digits[length++] = (int8_t)digit;
        tow_bignum_shift_right(k.words, SCALAR_WORDS, 1);
    }
    return length;
}

void multiply_window(const tow_field *field, uint32_t *sum, const scalar *k, const uint32_t *p) {
    size_t stride = 2 * tow_field_words(field);
    uint32_t *table = ON_STACK(field, 3 * ODD_MULTIPLES - 1);
    int8_t *digits = __builtin_alloca((size_t)scalar_length(k) + 1);
    memcpy(table, p, 2 * tow_field_size(field));
    for (unsigned step = 0; step < TOW_MULTIPLES_STEPS; step++) {
        tow_multiples_step(field, table, ODD_MULTIPLES, table + ODD_MULTIPLES * stride, step);
    }
    set_infinite(field, sum);
    for (int position = recode(digits, *k) - 1; position >= 0; position--) {
        int8_t digit = digits[position];
        tow_jacobian_double(field, sum);
        if (digit != 0) {
            add(field, sum, table + (size_t)(digit < 0 ? -digit : digit) / 2 * stride, digit < 0);
        }
    }
}

/* With one inversion for them all. None may be infinite. */
static void make_all_affine(const tow_field *field, uint32_t *points, size_t count) {
    size_t words = tow_field_words(field);
    uint32_t *products = ON_STACK(field, count);
    uint32_t running[TOW_P256_WORDS];
    tow_field_set(field, running, 1);
    for (size_t i = 0; i < count; i++) {
        tow_field_copy(field, products + i * words, running);
        tow_field_multiply(field, running, running, points + (3 * i + 2) * words);
    }
    tow_field_invert(field, running, running);
    for (size_t i = count; i-- > 0;) {
        uint32_t *inverse = products + i * words;
        tow_field_multiply(field, inverse, inverse, running);
        tow_field_multiply(field, running, running, points + (3 * i + 2) * words);
        tow_point_scale(field, points + 3 * i * words, inverse);
    }
}

void multiply_shamir(const tow_field *field, uint32_t *sum, const scalar *k, const uint32_t *p,
                     const scalar *l, const uint32_t *q) {
    size_t stride = 3 * tow_field_words(field);
    uint32_t *table = ON_STACK(field, 3 * JOINT_ENTRIES); /* i P + j Q is entry i + 4 j */
    set_infinite(field, table);
    for (size_t entry = 1; entry < JOINT_ENTRIES; entry++) {
        size_t before = entry < JOINT_SIDE ? entry - 1 : entry - JOINT_SIDE;
        memcpy(table + entry * stride, table + before * stride, 3 * tow_field_size(field));
        add(field, table + entry * stride, entry < JOINT_SIDE ? p : q, 0);
    }
    make_all_affine(field, table + stride, JOINT_ENTRIES - 1);

    size_t i = 0;
    size_t j = 0;
    set_infinite(field, sum);
    for (int position = scalar_length(scalar_below(k, l) ? l : k) - 1; position >= 0; position--) {
        tow_jacobian_double(field, sum);
        i = 2 * i + scalar_bit(k, position);
        j = 2 * j + scalar_bit(l, position);
        if (position % JOINT_WIDTH == 0 && i + j != 0) {
            add(field, sum, table + (i + JOINT_SIDE * j) * stride, 0);
            i = j = 0;
        }
    }
}
