/* The two curves, and reading and checking their points. */
#include "ecdsa/curve.h"
#include "ecdsa/curve_tables.h"

enum { EVEN_PREFIX = 2, ODD_PREFIX = 3, FULL_PREFIX = 4 };

const tow_curve tow_curve_p256 TOW_FLASH = {&tow_field_p256, &tow_field_p256_order, tow_p256_b};
const tow_curve tow_curve_p384 TOW_FLASH = {&tow_field_p384, &tow_field_p384_order, tow_p384_b};

/* out = x^3 - 3x + b */
static void square_of_y(const tow_curve *curve, uint32_t *out, const uint32_t *x,
                        uint32_t *scratch) {
    const tow_field *field = tow_curve_field(curve);
    tow_field_square(field, out, x);
    tow_field_set(field, scratch, 3);
    tow_field_subtract(field, out, out, scratch);
    tow_field_multiply(field, out, out, x);
    tow_flash_copy(scratch, tow_flash_pointer(const uint32_t *, &curve->b), tow_field_size(field));
    tow_field_add(field, out, out, scratch);
}

int tow_curve_contains(const tow_curve *curve, const uint32_t *point) {
    const tow_field *field = tow_curve_field(curve);
    uint32_t expected[TOW_FIELD_MAX_WORDS], square[TOW_FIELD_MAX_WORDS];
    square_of_y(curve, expected, point, square);
    tow_field_square(field, square, point + tow_field_words(field));
    return tow_field_equal(field, square, expected);
}

tow_status tow_point_load(const tow_curve *curve, uint32_t *point, const uint8_t *bytes,
                          size_t size) {
    const tow_field *field = tow_curve_field(curve);
    size_t width = tow_field_size(field);
    if (size == 1 + width && (bytes[0] == EVEN_PREFIX || bytes[0] == ODD_PREFIX)) {
        return tow_field_load(field, point, bytes + 1) ? TOW_PENDING : TOW_ERR_KEY_POINT;
    }
    if (size == 1 + 2 * width && bytes[0] == FULL_PREFIX) {
        bytes++;
    } else if (size != 2 * width) {
        return TOW_ERR_KEY_FORMAT;
    }
    int valid = tow_field_load(field, point, bytes) &&
                tow_field_load(field, point + tow_field_words(field), bytes + width) &&
                tow_curve_contains(curve, point);
    return valid ? TOW_OK : TOW_ERR_KEY_POINT;
}

tow_status tow_point_recover_step(const tow_curve *curve, uint32_t *point, unsigned odd,
                                  unsigned step) {
    const tow_field *field = tow_curve_field(curve);
    uint32_t *y = point + tow_field_words(field);
    uint32_t expected[TOW_FIELD_MAX_WORDS], square[TOW_FIELD_MAX_WORDS];
    square_of_y(curve, expected, point, square);
    if (tow_field_root_step(field, y, expected, step)) {
        return TOW_PENDING;
    }
    if ((y[0] & 1) != odd) {
        tow_field_negate(field, y, y);
    }
    tow_field_square(field, square, y);
    return tow_field_equal(field, square, expected) ? TOW_OK : TOW_ERR_KEY_POINT;
}
