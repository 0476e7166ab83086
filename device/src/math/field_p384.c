#include "math/field_kernel.h"

static const uint32_t prime[TOW_P384_WORDS] TOW_FLASH = {
    0xFFFFFFFF, 0x00000000, 0x00000000, 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFF,
    0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF};

const tow_field tow_field_p384 TOW_FLASH = {
    .multiply = tow_field_multiply_portable,
    .square = tow_field_square_portable,
    .add = tow_field_add_portable,
    .subtract = tow_field_subtract_portable,
    .halve = tow_field_halve_portable,
    .modulus = prime,
    .words = TOW_P384_WORDS,
};

static const uint32_t order[TOW_P384_WORDS] TOW_FLASH = {
    0xCCC52973, 0xECEC196A, 0x48B0A77A, 0x581A0DB2, 0xF4372DDF, 0xC7634D81,
    0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF};

const tow_field tow_field_p384_order TOW_FLASH = {
    .multiply = tow_field_multiply_portable,
    .square = tow_field_square_portable,
    .add = tow_field_add_portable,
    .subtract = tow_field_subtract_portable,
    .halve = tow_field_halve_portable,
    .modulus = order,
    .words = TOW_P384_WORDS,
};
