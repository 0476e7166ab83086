/* The kernels of math/field_words.h against their C twins. */
#include "core/flash.h"
#include "math/field_words.h"
#include "support/check.h"
#include <string.h>

#define ONES 0xFFFFFFFF

static const uint32_t constant[TOW_WORDS_MAX_COUNT] TOW_FLASH = {
    1, ONES, ONES, 0, 0, 0x80000000, 0x12345678, ONES, 0, 1, ONES, ONES, 0, 0xFFFF, ONES, 0, ONES};

static uint32_t seed = 0x776F7264;

/* A word more than is used, to catch a write past the end. */
static uint32_t a[TOW_WORDS_MAX_COUNT + 1], b[TOW_WORDS_MAX_COUNT + 1];
static uint32_t actual[TOW_WORDS_MAX_COUNT + 1], expected[TOW_WORDS_MAX_COUNT + 1];

static int agree(unsigned actual_carry, unsigned expected_carry) {
    return actual_carry == expected_carry && memcmp(actual, expected, sizeof actual) == 0;
}

static void check_kernels(size_t count, unsigned condition) {
    CHECK(agree(tow_words_add(actual, a, b, count), tow_words_add_portable(expected, a, b, count)));
    CHECK(agree(tow_words_add(actual, actual, actual + 1, count),
                tow_words_add_portable(expected, expected, expected + 1, count)));
    CHECK(agree(tow_words_subtract(actual, a, b, count),
                tow_words_subtract_portable(expected, a, b, count)));
    CHECK(agree(tow_words_subtract_flash(actual, a, constant, count),
                tow_words_subtract_flash_portable(expected, a, constant, count)));
    CHECK(agree(tow_words_add_flash_if(actual, constant, condition, count),
                tow_words_add_flash_if_portable(expected, constant, condition, count)));
}

void run_tests(void) {
    for (size_t count = 1; count <= TOW_WORDS_MAX_COUNT; count++) {
        for (unsigned round = 0; round < 16; round++) {
            seeded_edge_bytes(&seed, a, sizeof a);
            seeded_edge_bytes(&seed, b, sizeof b);
            check_kernels(count, round & 1);
        }
    }
}
