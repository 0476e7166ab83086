/* What the descriptors of math/field.h point to, and the parts that those functions share. */
#ifndef TOW_MATH_FIELD_KERNEL_H
#define TOW_MATH_FIELD_KERNEL_H

#include "math/field.h"
#include "math/field_arch.h"

/* For any field. */
void tow_field_multiply_any(const tow_field *field, uint32_t *out, const uint32_t *a,
                            const uint32_t *b);
void tow_field_square_any(const tow_field *field, uint32_t *out, const uint32_t *a);
void tow_field_add_any(const tow_field *field, uint32_t *out, const uint32_t *a, const uint32_t *b);
void tow_field_subtract_any(const tow_field *field, uint32_t *out, const uint32_t *a,
                            const uint32_t *b);
void tow_field_halve_any(const tow_field *field, uint32_t *out, const uint32_t *a);

/* All of a * b, in twice the words of an element. */
void tow_field_product(const tow_field *field, uint32_t *product, const uint32_t *a,
                       const uint32_t *b);

/* Reduces `number` + `carry` * 2^bits, which is below twice the modulus. */
void tow_field_reduce_once(const tow_field *field, uint32_t *out, const uint32_t *number,
                           unsigned carry);

/* Reduces a number that is `extra` words longer than an element, and destroys it. No overlap. */
void tow_field_reduce_long(const tow_field *field, uint32_t *out, uint32_t *number, size_t extra);

/* For P-256's prime. The twins of the other kernels are the functions for any field. */
void tow_p256_multiply_portable(const tow_field *field, uint32_t *out, const uint32_t *a,
                                const uint32_t *b);

#ifdef TOW_FIELD_P256_KERNELS
void tow_p256_multiply(const tow_field *field, uint32_t *out, const uint32_t *a, const uint32_t *b);
void tow_p256_square(const tow_field *field, uint32_t *out, const uint32_t *a);
void tow_p256_add(const tow_field *field, uint32_t *out, const uint32_t *a, const uint32_t *b);
void tow_p256_subtract(const tow_field *field, uint32_t *out, const uint32_t *a, const uint32_t *b);
void tow_p256_halve(const tow_field *field, uint32_t *out, const uint32_t *a);
#else
#define tow_p256_multiply tow_p256_multiply_portable
#define tow_p256_square tow_field_square_any
#define tow_p256_add tow_field_add_any
#define tow_p256_subtract tow_field_subtract_any
#define tow_p256_halve tow_field_halve_any
#endif

#endif
