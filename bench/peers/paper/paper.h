/*
 * ECDSA as in "Optimized ECDSA Algorithm for Secure and Efficient use in IoT Network" (Agrawal and
 * Tiwari, 2020). For measuring only: its time depends on its secrets, and secp160r1 is too weak.
 */
#ifndef PAPER_H
#define PAPER_H

#include "ecdsa/curve.h"

/* A scalar has a word more than P-256 needs, so that sums cannot overflow. */
#define SCALAR_WORDS 9
typedef struct {
    uint32_t words[SCALAR_WORDS];
} scalar;

scalar scalar_load(const uint8_t *bytes, size_t size);
unsigned scalar_bit(const scalar *k, int position);
int scalar_length(const scalar *k);
int scalar_below(const scalar *a, const scalar *b);

/* Modulo the odd n. Reducing takes a number below 2n, and the others take numbers below n. */
void scalar_reduce(scalar *a, const scalar *n);
void scalar_add(scalar *sum, const scalar *a, const scalar *n);
scalar scalar_multiply(const scalar *a, const scalar *b, const scalar *n);
scalar scalar_divide(scalar dividend, scalar divisor, const scalar *n);

extern const tow_field paper_secp160r1;

/* Each sets a Jacobian `sum` from affine points: to k p, or to k p + l q. */
void multiply_plain(const tow_field *field, uint32_t *sum, const scalar *k, const uint32_t *p);
void multiply_window(const tow_field *field, uint32_t *sum, const scalar *k, const uint32_t *p);
void multiply_shamir(const tow_field *field, uint32_t *sum, const scalar *k, const uint32_t *p,
                     const scalar *l, const uint32_t *q);

/* Infinity becomes (0, 0). */
void make_affine(const tow_field *field, uint32_t *point);

#endif
