/* The copying kernels against their C twins, at every alignment of both ends. */
#include "core/bytes.h"
#include "support/check.h"
#include <string.h>

#define LONG_SIZE 267
#define WORDS (LONG_SIZE / 4 + 4)

typedef void (*copier)(uint8_t *out, const uint8_t *in, size_t size);

static uint32_t input[WORDS];
static uint32_t got[WORDS];
static uint32_t expected[WORDS];

/* Compares the margins too, which must stay as they were. */
static void check_size(copier kernel, copier twin, size_t size) {
    size_t span = size + 12;
    for (size_t offsets = 0; offsets < 16; offsets++) {
        const uint8_t *in = (const uint8_t *)input + offsets % 4;
        size_t at = 4 + offsets / 4;
        memset(got, 0xA5, span);
        memset(expected, 0xA5, span);
        kernel((uint8_t *)got + at, in, size);
        twin((uint8_t *)expected + at, in, size);
        CHECK(memcmp(got, expected, span) == 0);
    }
}

static void check_sizes(copier kernel, copier twin) {
    for (size_t size = 0; size < 36; size++) {
        check_size(kernel, twin, size);
    }
    check_size(kernel, twin, LONG_SIZE);
}

void run_tests(void) {
    uint32_t seed = 1;
    seeded_bytes(&seed, input, sizeof input);
    check_sizes(tow_copy, tow_copy_portable);
    check_sizes(tow_copy_reversed, tow_copy_reversed_portable);
}
