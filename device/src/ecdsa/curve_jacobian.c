/* Doubling and adding without an inversion. */
#include "ecdsa/curve.h"

void tow_point_scale(const tow_field *field, uint32_t *point, const uint32_t *factor) {
    uint32_t *y = point + tow_field_words(field);
    uint32_t power[TOW_FIELD_MAX_WORDS];
    tow_field_square(field, power, factor);
    tow_field_multiply(field, point, point, power);
    tow_field_multiply(field, power, power, factor);
    tow_field_multiply(field, y, y, power);
}

/*
 * The new z is y z rather than the usual 2 y z, which saves three additions. It is 0 exactly if the
 * old one was, so infinity doubles to itself and nothing else does.
 */
void tow_jacobian_double(const tow_field *field, uint32_t *point) {
    uint32_t *x = point, *y = x + tow_field_words(field), *z = y + tow_field_words(field);
    uint32_t rise[TOW_FIELD_MAX_WORDS], other[TOW_FIELD_MAX_WORDS];

    tow_field_square(field, other, z);
    tow_field_add(field, rise, x, other);
    tow_field_subtract(field, other, x, other);
    tow_field_multiply(field, rise, rise, other);
    tow_field_halve(field, other, rise);
    tow_field_add(field, rise, rise, other); /* 3 (x^2 - z^4) / 2 */

    tow_field_multiply(field, z, z, y);
    tow_field_square(field, y, y);
    tow_field_multiply(field, other, x, y); /* the old x and y, over the new z */
    tow_field_square(field, y, y);

    tow_field_square(field, x, rise);
    tow_field_subtract(field, x, x, other);
    tow_field_subtract(field, x, x, other);
    tow_field_subtract(field, other, other, x);
    tow_field_multiply(field, other, other, rise);
    tow_field_subtract(field, y, other, y);
}

/* Completes an addition whose line has the slope rise / (z * run). Spoils both. */
static void follow_chord(const tow_field *field, uint32_t *point, uint32_t *run, uint32_t *rise) {
    uint32_t *x = point, *y = x + tow_field_words(field), *z = y + tow_field_words(field);
    uint32_t old_x[TOW_FIELD_MAX_WORDS];

    tow_field_multiply(field, z, z, run);
    tow_field_square(field, old_x, run);
    tow_field_multiply(field, run, run, old_x);
    tow_field_multiply(field, old_x, old_x, x); /* the old x and y, over the new z */
    tow_field_multiply(field, y, y, run);

    tow_field_square(field, x, rise);
    tow_field_subtract(field, x, x, run);
    tow_field_subtract(field, x, x, old_x);
    tow_field_subtract(field, x, x, old_x);
    tow_field_subtract(field, old_x, old_x, x);
    tow_field_multiply(field, rise, rise, old_x);
    tow_field_subtract(field, y, rise, y);
}

void tow_jacobian_add(const tow_field *field, uint32_t *point, uint32_t *affine) {
    uint32_t *x = point, *y = x + tow_field_words(field), *z = y + tow_field_words(field);
    uint32_t *run = affine, *rise = affine + tow_field_words(field);

    if (tow_field_is_zero(field, z)) {
        tow_field_copy(field, x, affine);
        tow_field_copy(field, y, affine + tow_field_words(field));
        tow_field_set(field, z, 1);
        return;
    }
    tow_point_scale(field, affine, z);
    tow_field_subtract(field, run, run, x);
    tow_field_subtract(field, rise, rise, y);
    if (!tow_field_is_zero(field, run)) {
        follow_chord(field, point, run, rise);
    } else if (tow_field_is_zero(field, rise)) {
        tow_jacobian_double(field, point);
    } else {
        tow_field_set(field, z, 0);
    }
}
