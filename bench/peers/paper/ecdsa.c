/* One OPERATION by one METHOD over one FIELD. Each checks its result against Go's. */
#include "bench.h"
#include "inputs.h"
#include "paper.h"
#include <string.h>

enum { SIZE = sizeof input_digest, WORDS = SIZE / 4, ORDER_SIZE = sizeof input_order };
enum { plain, window, shamir };
static const int method = METHOD;

static void load_point(uint32_t *point, const uint8_t *bytes) {
    tow_field_load(&FIELD, point, bytes);
    tow_field_load(&FIELD, point + WORDS, bytes + SIZE);
}

static void multiply(uint32_t *product, const scalar *k, const uint8_t *base) {
    uint32_t point[2 * WORDS];
    load_point(point, base);
    (method == plain ? multiply_plain : multiply_window)(&FIELD, product, k, point);
}

static scalar x_modulo(const scalar *n, uint32_t *point) {
    scalar x = {{0}};
    make_affine(&FIELD, point);
    tow_field_copy(&FIELD, x.words, point);
    scalar_reduce(&x, n);
    return x;
}

static scalar load_digest(const scalar *n) {
    scalar z = scalar_load(input_digest, SIZE);
    scalar_reduce(&z, n);
    return z;
}

static int equals(scalar number, const uint8_t *bytes) {
    scalar expected = scalar_load(bytes, ORDER_SIZE);
    return memcmp(number.words, expected.words, sizeof number.words) == 0;
}

__attribute__((unused)) static int keygen(void) {
    uint32_t key[3 * WORDS];
    uint32_t expected[2 * WORDS];
    scalar d = scalar_load(input_private, SIZE);
    multiply(key, &d, input_generator);
    make_affine(&FIELD, key);
    load_point(expected, input_key);
    return memcmp(key, expected, sizeof expected) == 0;
}

__attribute__((unused)) static int sign(void) {
    uint32_t point[3 * WORDS];
    scalar n = scalar_load(input_order, ORDER_SIZE);
    scalar k = scalar_load(input_nonce, SIZE);
    multiply(point, &k, input_generator);
    scalar r = x_modulo(&n, point);
    scalar d = scalar_load(input_private, SIZE);
    scalar sum = load_digest(&n);
    d = scalar_multiply(&d, &r, &n);
    scalar_add(&sum, &d, &n);
    return equals(r, input_signature) &&
           equals(scalar_divide(sum, k, &n), input_signature + ORDER_SIZE);
}

static void combine(uint32_t *sum, const scalar *of_generator, const scalar *of_key) {
    uint32_t affine[4 * WORDS];
    if (method == shamir) {
        uint32_t *key = affine + (size_t)2 * WORDS;
        load_point(affine, input_generator);
        load_point(key, input_key);
        multiply_shamir(&FIELD, sum, of_generator, affine, of_key, key);
        return;
    }
    multiply(sum, of_generator, input_generator);
    multiply(affine, of_key, input_key);
    make_affine(&FIELD, affine);
    tow_jacobian_add(&FIELD, sum, affine);
}

__attribute__((unused)) static int verify(void) {
    uint32_t sum[3 * WORDS];
    scalar n = scalar_load(input_order, ORDER_SIZE);
    scalar r = scalar_load(input_signature, ORDER_SIZE);
    scalar s = scalar_load(input_signature + ORDER_SIZE, ORDER_SIZE);
    if (scalar_length(&r) == 0 || scalar_length(&s) == 0 || !scalar_below(&r, &n) ||
        !scalar_below(&s, &n)) {
        return 0;
    }
    scalar of_generator = scalar_divide(load_digest(&n), s, &n);
    scalar of_key = scalar_divide(r, s, &n);
    combine(sum, &of_generator, &of_key);
    return equals(x_modulo(&n, sum), input_signature);
}

int bench_setup(void) {
    return 1;
}

int bench_run(void) {
    return OPERATION();
}
