/* Exponentiation against bit-by-bit arithmetic, at every size and on the edges. */
#include "math/modexp.h"
#include "support/check.h"
#include <stdlib.h>
#include <string.h>

/* Little-endian words, with one to spare for a sum. */
typedef struct {
    uint32_t word[TOW_RSA_MAX_SIZE / 4 + 1];
} number;

static uint32_t seed = 0x6D6F6478;
static number modulus;
static size_t size, words;
static uint8_t n[TOW_RSA_MAX_SIZE];

static number from_bytes(const uint8_t *bytes) {
    number x = {{0}};
    for (size_t i = 0; i < size; i++) {
        x.word[i / 4] |= (uint32_t)bytes[size - 1 - i] << (8 * (i % 4));
    }
    return x;
}

static void add_mod(number *x, const number *y) {
    uint64_t carry = 0;
    for (size_t i = 0; i < words; i++) {
        carry = (carry >> 32) + x->word[i] + y->word[i];
        x->word[i] = (uint32_t)carry;
    }
    size_t top = words - 1;
    while (top > 0 && x->word[top] == modulus.word[top]) {
        top--;
    }
    if (x->word[top] >= modulus.word[top]) {
        carry = 0;
        for (size_t i = 0; i < words; i++) {
            carry = (uint64_t)x->word[i] - modulus.word[i] - (carry >> 63);
            x->word[i] = (uint32_t)carry;
        }
    }
}

static number multiply_mod(const number *x, const number *y) {
    number product = {{0}};
    for (size_t bit = 8 * size; bit-- > 0;) {
        add_mod(&product, &product);
        if (y->word[bit / 32] >> (bit % 32) & 1) {
            add_mod(&product, x);
        }
    }
    return product;
}

static number reference(const uint8_t *base, uint32_t half_exponent) {
    number square = from_bytes(base), result = square;
    for (; half_exponent != 0; half_exponent >>= 1) {
        square = multiply_mod(&square, &square);
        if (half_exponent & 1) {
            result = multiply_mod(&result, &square);
        }
    }
    return result;
}

/* The workspace is dirty, and on the heap so that the sanitizer sees its exact ends. */
static void check_power(const uint8_t *base, uint32_t half_exponent) {
    tow_rsa_power power = {.n = n, .half_exponent = half_exponent, .size = (uint16_t)size};
    number expected = reference(base, half_exponent);
    size_t work_size = TOW_RSA_WORK_WORDS(8 * size) * sizeof(uint32_t);
    uint32_t *work = malloc(work_size);
    for (int secret = 0; work != NULL && secret < 2; secret++) {
        tow_modexp modexp;
        memset(work, 0xA5, work_size);
        tow_modexp_init(&modexp, &power, work, secret);
        memcpy(tow_modexp_number(&modexp), base, size);
        while (tow_modexp_step(&modexp) == TOW_PENDING) {
        }
        CHECK(tow_modexp_step(&modexp) == TOW_OK);
        number result = from_bytes(tow_modexp_number(&modexp));
        CHECK(memcmp(&result, &expected, sizeof result) == 0);
        tow_modexp_wipe(&modexp);
        CHECK(work[0] == 0 && memcmp(work, work + 1, work_size - sizeof *work) == 0);
    }
    free(work);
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
    words = size / 4 + 1;
    fill(&seed, n, size);
    n[0] = (uint8_t)((n[0] & (top - 1)) | top);
    n[size - 1] |= 1;
    modulus = from_bytes(n);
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

static void test_edges(size_t bits) {
    filler *const fills[] = {zeros, ones, seeded_edge_bytes, seeded_bytes};
    uint8_t base[TOW_RSA_MAX_SIZE];
    for (size_t i = 0; i < 4; i++) {
        draw_modulus(bits, fills[i]);
        for (size_t j = 0; j < 3; j++) {
            check_drawn_base(fills[j], 1);
        }
        memcpy(base, n, size);
        base[size - 1]--;
        check_power(base, 1);
        memset(base, 0, size);
        base[size - 1] = 1;
        check_power(base, 1);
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
    test_edges(1024);
    test_edges(1025);
    test_edges(1055);
    test_edges(2048);
    test_edges(4096);
    test_exponents();
}
