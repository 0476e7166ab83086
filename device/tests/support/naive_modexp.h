/* Exponentiation by doubling and adding, which shares no code or method with the library's. */
#ifndef TOW_TESTS_NAIVE_MODEXP_H
#define TOW_TESTS_NAIVE_MODEXP_H

#include <tow/rsa.h>

/* `out` and `base` are big-endian, and as long as the modulus. */
void naive_modexp(uint8_t *out, const uint8_t *base, const tow_rsa_power *power);

#endif
