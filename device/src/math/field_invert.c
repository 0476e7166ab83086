/*
 * Inversion by the divsteps of Bernstein and Yang ("Fast constant-time gcd computation and modular
 * inversion"), in the variant whose delta starts at one half.
 *
 * f and g start as the modulus and a, and end as +-1 and 0, while d * a = f and e * a = g modulo
 * the modulus throughout. A round works out 31 divsteps from the lowest words alone, and then
 * applies them to all four numbers as one matrix.
 */
#include "math/bignum.h"
#include "math/field_divsteps.h"
#include "math/field_kernel.h"
#include "math/field_words.h"

/* Numbers here are in two's complement, with a word more than an element for the sign. */
#define MAX_WIDTH (TOW_FIELD_MAX_WORDS + 1)

typedef struct {
    size_t width;
    const uint32_t *modulus;
    uint32_t modulus_factor; /* -1 / modulus mod 2^32 */
    tow_divstep_state steps;
} inversion;

static uint32_t sign_mask(uint32_t word) {
    return 0 - (word >> 31);
}

/* The proven bound is 591 divsteps for 256 bits, and 886 for 384. */
static size_t rounds_for(size_t words) {
    return 19 * words / 8 + 1;
}

static uint32_t negated_inverse(uint32_t odd) {
    uint32_t inverse = odd; /* right in 3 bits, and each pass doubles that */
    for (int i = 0; i < 4; i++) {
        inverse *= 2 - odd * inverse;
    }
    return 0 - inverse;
}

/*
 * sum += 2 * factor * number, both signed, in a word more than `width`. The doubling makes the
 * round's divisor a whole word.
 */
static void add_multiple(uint32_t *sum, const uint32_t *number, size_t width, uint32_t factor) {
    uint32_t doubled = factor << 1;
    sum[width] += tow_bignum_add_product(sum, number, width, doubled);
    sum[width] -= doubled & sign_mask(number[width - 1]);
    tow_bignum_subtract_masked(sum + 1, number, width, sign_mask(factor));
}

static void apply_row(uint32_t *sum, const tow_divstep_row *row, uint32_t pair[2][MAX_WIDTH],
                      size_t width) {
    tow_words_subtract(sum, pair[0], pair[0], width); /* zero, sooner than by memset */
    sum[width] = 0;
    add_multiple(sum, pair[0], width, row->from_f);
    add_multiple(sum, pair[1], width, row->from_g);
}

/* Adds the multiple of the modulus that clears the lowest word. */
static void make_divisible(const inversion *state, uint32_t *sum) {
    size_t words = state->width - 1;
    uint32_t carry[2] = {
        tow_bignum_add_product(sum, state->modulus, words, sum[0] * state->modulus_factor), 0};
    tow_words_add(sum + words, sum + words, carry, 2);
}

static void apply_matrix(const inversion *state, uint32_t pair[2][MAX_WIDTH], int modular) {
    uint32_t sums[2][MAX_WIDTH + 1];
    apply_row(sums[0], &state->steps.f, pair, state->width);
    apply_row(sums[1], &state->steps.g, pair, state->width);
    for (int i = 0; i < 2; i++) {
        if (modular) {
            make_divisible(state, sums[i]);
        }
        tow_words_copy(pair[i], sums[i] + 1, state->width);
    }
}

void tow_field_invert(const tow_field *field, uint32_t *out, const uint32_t *a) {
    size_t words = tow_field_words(field);
    uint32_t f_and_g[2][MAX_WIDTH] = {{0}};
    uint32_t d_and_e[2][MAX_WIDTH] = {{0}};
    uint32_t *f = f_and_g[0];
    uint32_t *d = d_and_e[0];
    d_and_e[1][0] = 1;
    tow_field_copy(field, f_and_g[1], a);
    tow_flash_copy(f, tow_field_modulus(field), tow_field_size(field));
    tow_field_copy(field, out, f);

    inversion state = {.width = words + 1, .modulus = out, .modulus_factor = negated_inverse(f[0])};
    state.steps.zeta = UINT16_MAX;
    for (size_t round = rounds_for(words); round > 0; round--) {
        /*
         * The matrix lies in (-2^31, 2^31], so it is its negative that fits in 32 signed bits.
         * Negating all four numbers together does no harm.
         */
        state.steps.f = (tow_divstep_row){f[0], UINT32_MAX, 0};
        state.steps.g = (tow_divstep_row){f_and_g[1][0], 0, UINT32_MAX};
        tow_divsteps(&state.steps);
        apply_matrix(&state, f_and_g, 0);
        apply_matrix(&state, d_and_e, 1);
    }

    /* d has grown by at most one modulus a round, so 32 of them make it positive. */
    d[words] += tow_bignum_add_product(d, state.modulus, words, 32);
    tow_field_reduce_long(field, out, d, 1);
    tow_field_negate(field, d, out);
    tow_field_copy_if(field, out, d, (int)(f[words] >> 31));
}
