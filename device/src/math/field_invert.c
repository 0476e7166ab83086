#include "math/field.h"

/* By Fermat: a^(modulus - 2). */
void tow_field_invert(const tow_field *field, uint32_t *out, const uint32_t *a) {
    uint32_t power[TOW_FIELD_MAX_WORDS];
    tow_field_set(field, power, 1);
    for (size_t i = tow_field_words(field); i-- > 0;) {
        uint32_t exponent = tow_flash_u32(&tow_field_modulus(field)[i]) - (i == 0 ? 2 : 0);
        for (unsigned bit = 32; bit-- > 0;) {
            tow_field_square(field, power, power);
            if (exponent >> bit & 1) {
                tow_field_multiply(field, power, power, a);
            }
        }
    }
    tow_field_copy(field, out, power);
}
