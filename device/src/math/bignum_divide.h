/*
 * Long division, a word of quotient at a time, for the remainder only. With B = 2^32, the divisor D
 * has at least two words and its top bit set.
 */
#ifndef TOW_MATH_BIGNUM_DIVIDE_H
#define TOW_MATH_BIGNUM_DIVIDE_H

#include <stdint.h>

/* The first 48 bits after the point of B^count / D, top part first, from D's two top words. */
void tow_bignum_reciprocal(uint16_t reciprocal[3], uint32_t top, uint32_t next);

/*
 * The quotient word for a dividend below D * B, from its two top words, in constant time. It is
 * never too small, and too large by one in about one case of 2^12.
 *
 * This is the dividend times the reciprocal, with 16 bits after the point. All that is cut off
 * (short operands, the smallest partial products, their low halves) comes to less than 10 units in
 * the last place, so adding 16 gives an upper bound.
 */
static inline uint32_t tow_bignum_estimate(const uint16_t reciprocal[3], uint32_t top,
                                           uint32_t next) {
    uint32_t u0 = top >> 16, u1 = top & 0xFFFF, u2 = next >> 16;
    uint32_t low = u2 + 16 + (u0 * reciprocal[2] >> 16) + (u1 * reciprocal[1] >> 16) +
                   (u2 * reciprocal[0] >> 16);
    /* A product of two halves has room for two more halves, but not for `low`. */
    uint32_t first = u0 * reciprocal[1] + (low & 0xFFFF);
    uint32_t second = u1 * reciprocal[0] + (first & 0xFFFF);
    uint32_t excess = u0 * reciprocal[0] + (low >> 16) + (first >> 16) + (second >> 16);
    uint32_t estimate = top + excess;
    /* The bound can reach B itself, which wraps to 0 and must become B - 1. */
    return estimate - (((top | excess) & ~estimate) >> 31);
}

#endif
