#include "math/field_kernel.h"

static const uint32_t prime[TOW_P256_WORDS] TOW_FLASH = {
    0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0x00000000, 0x00000000, 0x00000000, 0x00000001, 0xFFFFFFFF};

const tow_field tow_field_p256 TOW_FLASH = {
    .multiply = tow_field_multiply_portable,
    .square = tow_field_square_portable,
    .add = tow_field_add_portable,
    .subtract = tow_field_subtract_portable,
    .halve = tow_field_halve_portable,
    .modulus = prime,
    .words = TOW_P256_WORDS,
};

static const uint32_t order[TOW_P256_WORDS] TOW_FLASH = {
    0xFC632551, 0xF3B9CAC2, 0xA7179E84, 0xBCE6FAAD, 0xFFFFFFFF, 0xFFFFFFFF, 0x00000000, 0xFFFFFFFF};

const tow_field tow_field_p256_order TOW_FLASH = {
    .multiply = tow_field_multiply_portable,
    .square = tow_field_square_portable,
    .add = tow_field_add_portable,
    .subtract = tow_field_subtract_portable,
    .halve = tow_field_halve_portable,
    .modulus = order,
    .words = TOW_P256_WORDS,
};
