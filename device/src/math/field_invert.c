/*
 * Inversion by the divsteps of Bernstein and Yang ("Fast constant-time gcd computation and modular
 * inversion"), in the variant whose delta starts at one half.
 *
 * f and g start as the modulus and a, and end as +-1 and 0, while d * a = f and e * a = g modulo
 * the modulus throughout. A round works out 31 divsteps from the lowest words alone, and then
 * applies them to all four numbers as one matrix.
 */
#include "core/bytes.h"
#include "math/bignum.h"
#include "math/field_kernel.h"
#include "math/field_words.h"

#define STEPS_PER_ROUND 31

/* Numbers here are in two's complement, with a word for the sign and one for a product to fill. */
#define SPARE_WORDS 2
#define MAX_WIDTH (TOW_FIELD_MAX_WORDS + SPARE_WORDS)

/*
 * 2^31 times the effect of a round lies in (-2^31, 2^31], so it is its negative that fits in 32
 * signed bits. Negating all four numbers together does no harm.
 */
typedef struct {
    uint32_t from_first, from_second;
} matrix_row;

typedef struct {
    size_t words;
    const uint32_t *modulus;
    uint32_t modulus_factor; /* -1 / modulus mod 2^32 */
    uint32_t zeta;           /* -(delta + 1/2) */
    matrix_row rows[2];
} inversion;

static uint32_t sign_mask(uint32_t word) {
    return 0 - (word >> 31);
}

/* The proven bound is 590 divsteps for 256 bits, and 885 for 384. */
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

static void find_matrix(inversion *state, uint32_t f, uint32_t g) {
    matrix_row for_f = {UINT32_MAX, 0};
    matrix_row for_g = {0, UINT32_MAX};
    uint32_t zeta = state->zeta;
    for (int i = 0; i < STEPS_PER_ROUND; i++) {
        /* An odd g takes in f, or -f if delta is positive, and then f becomes what g was. */
        uint32_t odd = 0 - (g & 1);
        uint32_t swap = odd & sign_mask(zeta);
        zeta = (zeta ^ swap) - 1;
        g += ((f & odd) ^ swap) - swap;
        f += g & swap;
        g >>= 1;
        for_g.from_first += ((for_f.from_first & odd) ^ swap) - swap;
        for_f.from_first = (for_f.from_first + (for_g.from_first & swap)) << 1;
        for_g.from_second += ((for_f.from_second & odd) ^ swap) - swap;
        for_f.from_second = (for_f.from_second + (for_g.from_second & swap)) << 1;
    }
    state->zeta = zeta;
    state->rows[0] = for_f;
    state->rows[1] = for_g;
}

/* sum += 2 * factor * number, where the doubling makes the round's divisor a whole word. */
static void add_multiple(uint32_t *sum, const uint32_t *number, size_t width, uint32_t factor) {
    tow_bignum_add_product(sum, number, width, factor << 1);
    tow_bignum_subtract_masked(sum + 1, number, width - 1, sign_mask(factor));
}

/* number = sum / 2^32, once a multiple of the modulus has made that exact. */
static void divide_by_word(const inversion *state, uint32_t *number, uint32_t *sum, int modular) {
    size_t words = state->words;
    if (modular) {
        uint32_t carry[SPARE_WORDS] = {
            tow_bignum_add_product(sum, state->modulus, words, sum[0] * state->modulus_factor), 0};
        tow_words_add(sum + words, sum + words, carry, SPARE_WORDS);
    }
    tow_copy((uint8_t *)number, (const uint8_t *)(sum + 1), (words + 1) * sizeof *sum);
    number[words + 1] = sign_mask(number[words]);
}

static void apply_matrix(const inversion *state, uint32_t pair[2][MAX_WIDTH], int modular) {
    size_t width = state->words + SPARE_WORDS;
    uint32_t sums[2][MAX_WIDTH];
    for (int i = 0; i < 2; i++) {
        for (size_t word = 0; word < width; word++) {
            sums[i][word] = 0;
        }
        add_multiple(sums[i], pair[0], width, state->rows[i].from_first);
        add_multiple(sums[i], pair[1], width, state->rows[i].from_second);
    }
    for (int i = 0; i < 2; i++) {
        divide_by_word(state, pair[i], sums[i], modular);
    }
}

void tow_field_invert(const tow_field *field, uint32_t *out, const uint32_t *a) {
    size_t words = tow_field_words(field);
    uint32_t f_and_g[2][MAX_WIDTH] = {{0}};
    uint32_t d_and_e[2][MAX_WIDTH] = {{0}, {1}};
    uint32_t *f = f_and_g[0];
    uint32_t *d = d_and_e[0];
    tow_field_copy(field, f_and_g[1], a);
    tow_flash_copy(f, tow_field_modulus(field), tow_field_size(field));
    tow_field_copy(field, out, f);

    inversion state = {.words = words,
                       .modulus = out,
                       .modulus_factor = negated_inverse(f[0]),
                       .zeta = UINT32_MAX};
    for (size_t round = rounds_for(words); round > 0; round--) {
        find_matrix(&state, f[0], f_and_g[1][0]);
        apply_matrix(&state, f_and_g, 0);
        apply_matrix(&state, d_and_e, 1);
    }

    /* d has grown by at most one modulus a round, so 32 of them make it positive. */
    d[words] += tow_bignum_add_product(d, state.modulus, words, 32);
    tow_field_reduce_long(field, out, d, 1);
    tow_field_negate(field, d, out);
    tow_field_copy_if(field, out, d, (int)(f[words] >> 31));
}
