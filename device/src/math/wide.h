/* The 64-bit product of two words, for the C twins of the kernels. */
#ifndef TOW_MATH_WIDE_H
#define TOW_MATH_WIDE_H

#include <stdint.h>

static inline uint64_t tow_wide_product(uint32_t a, uint32_t b) {
#if (defined(__thumb__) && !defined(__thumb2__)) || defined(__ARM_ARCH_7M__)
    /* In halves: libgcc's product for Thumb-1 branches on a carry, and Cortex-M3's ends early. */
    uint32_t low = (a & 0xFFFF) * (b & 0xFFFF);
    uint32_t left = (a >> 16) * (b & 0xFFFF) + (low >> 16);
    uint32_t right = (a & 0xFFFF) * (b >> 16) + (left & 0xFFFF);
    uint32_t high = (a >> 16) * (b >> 16) + (left >> 16) + (right >> 16);
    return (uint64_t)high << 32 | a * b;
#else
    return (uint64_t)a * b;
#endif
}

#endif
