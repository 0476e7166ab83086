/*
 * Tables of odd multiples, with one inversion. Each entry is the one before plus 2P, added over a
 * shared z (Meloni's co-Z addition), and the factors by which z grew lead back from its inverse.
 */
#include "ecdsa/curve.h"

enum { CLIMB, INVERT, DESCEND };

/*
 * Adds `twice` to `entry`, and brings `twice` to the new z, which is the old one times `run`. Equal
 * or opposite operands make run 0, and with it every later z.
 */
static void add_over_shared_z(const tow_field *field, uint32_t *entry, uint32_t *twice,
                              uint32_t *run) {
    size_t words = tow_field_words(field);
    uint32_t *x = entry, *y = entry + words, *twice_y = twice + words, *z = twice_y + words;
    uint32_t other[TOW_FIELD_MAX_WORDS];

    tow_field_subtract(field, run, x, twice);
    tow_field_subtract(field, y, y, twice_y);
    tow_field_multiply(field, z, z, run);
    tow_field_square(field, other, run);
    tow_field_multiply(field, x, x, other);
    tow_field_multiply(field, twice, twice, other);
    tow_field_subtract(field, other, x, twice);
    tow_field_multiply(field, twice_y, twice_y, other);

    tow_field_square(field, other, y);
    tow_field_subtract(field, other, other, twice);
    tow_field_subtract(field, x, other, x);
    tow_field_subtract(field, other, twice, x);
    tow_field_multiply(field, y, y, other);
    tow_field_subtract(field, y, y, twice_y);
}

static void copy_point(const tow_field *field, uint32_t *out, const uint32_t *point) {
    tow_field_copy(field, out, point);
    tow_field_copy(field, out + tow_field_words(field), point + tow_field_words(field));
}

/* Leaves the last z in scratch[0], and the factor that led to entry i in scratch[i - 1]. */
static void climb(const tow_field *field, uint32_t *table, unsigned count, uint32_t *scratch) {
    size_t words = tow_field_words(field);
    uint32_t twice[3 * TOW_FIELD_MAX_WORDS];
    uint32_t *z = twice + 2 * words;

    copy_point(field, twice, table);
    tow_field_set(field, z, 1);
    tow_jacobian_double(field, twice);
    for (size_t i = 1; i < count; i++) {
        uint32_t *entry = table + 2 * i * words;
        copy_point(field, entry, entry - 2 * words);
        if (i == 1) {
            tow_point_scale(field, entry, z);
        }
        add_over_shared_z(field, entry, twice, scratch + (i - 1) * words);
    }
    tow_field_copy(field, scratch, z);
}

static void descend(const tow_field *field, uint32_t *table, unsigned count, uint32_t *scratch) {
    size_t words = tow_field_words(field);
    for (size_t i = count - 1; i > 0; i--) {
        tow_point_scale(field, table + 2 * i * words, scratch);
        if (i > 1) {
            tow_field_multiply(field, scratch, scratch, scratch + (i - 1) * words);
        }
    }
}

int tow_multiples_step(const tow_field *field, uint32_t *table, unsigned count, uint32_t *scratch,
                       unsigned step) {
    if (step == CLIMB) {
        climb(field, table, count, scratch);
    } else if (step == INVERT) {
        tow_field_invert(field, scratch, scratch);
    } else {
        descend(field, table, count, scratch);
    }
    return !tow_field_is_zero(field, scratch);
}
