/* The rest of the arithmetic modulo the secret prime, on top of its kernels. All constant-time. */
#ifndef TOW_MATH_MODP_H
#define TOW_MATH_MODP_H

#include "math/modp_kernel.h"

/* Fills in the other fields from an odd `value` above 2^127. The prime is not yet usable. */
void tow_modp_prepare(tow_prime *prime);

/* Makes a prepared prime usable. */
void tow_modp_seal(tow_prime *prime);

/* Whether the prime was sealed and has not changed since. NULL is not. */
int tow_modp_usable(const tow_prime *prime);

/* R mod P, which is 1 in Montgomery form. */
void tow_modp_one(uint32_t out[4], const tow_prime *prime);

/* 1 or 0. */
uint32_t tow_modp_equal(const uint32_t a[4], const uint32_t b[4]);

#endif
