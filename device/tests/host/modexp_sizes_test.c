/* Exponentiation against bit-by-bit arithmetic, at every size and on the edges. */
#include "math/modexp.h"
#include "support/check.h"
#include "support/naive_modexp.h"
#include <stdlib.h>
#include <string.h>

static uint32_t seed = 0x6D6F6478;
static uint8_t n[TOW_RSA_MAX_SIZE];
static size_t size;

enum { PUBLIC, SECRET, BORROWED };

/* The workspace is dirty, and on the heap so that the sanitizer sees its exact ends. */
static void check_way(int way, const tow_rsa_power *power, const uint8_t *base,
                      const uint8_t *expected) {
    size_t words =
        way == BORROWED ? TOW_RSA_SMALL_WORK_WORDS(8 * size) : TOW_RSA_WORK_WORDS(8 * size);
    uint32_t *work = malloc(words * sizeof *work);
    tow_modexp modexp;
    if (work == NULL) {
        abort();
    }
    memset(work, 0xA5, words * sizeof *work);
    tow_modexp_init(&modexp, power, work, way == SECRET);
    if (way == BORROWED) {
        tow_modexp_borrow_base(&modexp, base);
    } else {
        memcpy(tow_modexp_number(&modexp), base, size);
    }
    tow_status (*step)(tow_modexp *) = way == SECRET ? tow_modexp_step_secret : tow_modexp_step;
    while (step(&modexp) == TOW_PENDING) {
    }
    CHECK(step(&modexp) == TOW_OK);
    CHECK(memcmp(tow_modexp_number(&modexp), expected, size) == 0);
    tow_modexp_wipe(&modexp);
    CHECK(work[0] == 0 && memcmp(work, work + 1, (words - 1) * sizeof *work) == 0);
    free(work);
}

static void check_power(const uint8_t *base, uint32_t half_exponent) {
    tow_rsa_power power = {.n = n, .half_exponent = half_exponent, .size = (uint16_t)size};
    uint8_t expected[TOW_RSA_MAX_SIZE];
    naive_modexp(expected, base, &power);
    for (int way = PUBLIC; way <= BORROWED; way++) {
        check_way(way, &power, base, expected);
    }
}

typedef void filler(uint32_t *state, void *out, size_t count);

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is that of seeded_bytes. */
static void zeros(uint32_t *state, void *out, size_t count) {
    (void)state;
    memset(out, 0, count);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is that of seeded_bytes. */
static void ones(uint32_t *state, void *out, size_t count) {
    (void)state;
    memset(out, 0xFF, count);
}

static void draw_modulus(size_t bits, filler *fill) {
    unsigned top = 1U << ((bits - 1) % 8);
    size = (bits + 7) / 8;
    fill(&seed, n, size);
    n[0] = (uint8_t)((n[0] & (top - 1)) | top);
    n[size - 1] |= 1;
}

static void check_drawn_base(filler *fill, uint32_t half_exponent) {
    uint8_t base[TOW_RSA_MAX_SIZE];
    fill(&seed, base, size);
    if (memcmp(base, n, size) >= 0) {
        base[0] = (uint8_t)(n[0] - 1);
    }
    check_power(base, half_exponent);
}

/* A stride of 31 bits meets every count of words and every shift. */
static void test_sizes(void) {
    for (size_t bits = 1024; bits <= TOW_RSA_MAX_BITS; bits += 31) {
        filler *fill = bits % 3 == 0 ? seeded_bytes : seeded_edge_bytes;
        draw_modulus(bits, fill);
        check_drawn_base(fill, 1);
    }
}

static void test_edges(size_t bits, uint32_t half_exponent) {
    filler *const fills[] = {zeros, ones, seeded_edge_bytes, seeded_bytes};
    uint8_t base[TOW_RSA_MAX_SIZE];
    for (size_t i = 0; i < 4; i++) {
        draw_modulus(bits, fills[i]);
        for (size_t j = 0; j < 3; j++) {
            check_drawn_base(fills[j], half_exponent);
        }
        memcpy(base, n, size);
        base[size - 1]--;
        check_power(base, half_exponent);
        memset(base, 0, size);
        base[size - 1] = 1;
        check_power(base, half_exponent);
    }
}

static void test_exponents(void) {
    static const uint32_t halves[] = {2,          3,          127,        65463 / 2, 65537 / 2,
                                      196611 / 2, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF};
    for (size_t i = 0; i < sizeof halves / sizeof *halves; i++) {
        draw_modulus(1024 + 5 * i, seeded_bytes);
        check_drawn_base(seeded_bytes, halves[i]);
        draw_modulus(1024 + i, seeded_edge_bytes);
        check_drawn_base(seeded_edge_bytes, halves[i]);
    }
}

void run_tests(void) {
    test_sizes();
    test_edges(1024, 1);
    test_edges(1025, 1);
    test_edges(1055, 1);
    test_edges(2048, 1);
    test_edges(4096, 1);
    test_exponents();
    /* A secret base takes Montgomery's method in these, with one step to a pass or several. */
    test_edges(1024, 65537 / 2);
    test_edges(2048, 33 / 2);
}
