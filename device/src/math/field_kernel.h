/* What the descriptors of math/field.h point to. */
#ifndef TOW_MATH_FIELD_KERNEL_H
#define TOW_MATH_FIELD_KERNEL_H

#include "core/arch.h"
#include "math/field.h"

/* For any field, and the C twins of every kernel below. */
void tow_field_multiply_portable(uint32_t *out, const uint32_t *a, const uint32_t *b,
                                 const tow_field *field);
void tow_field_square_portable(uint32_t *out, const uint32_t *a, const tow_field *field);
void tow_field_add_portable(uint32_t *out, const uint32_t *a, const uint32_t *b,
                            const tow_field *field);
void tow_field_subtract_portable(uint32_t *out, const uint32_t *a, const uint32_t *b,
                                 const tow_field *field);
void tow_field_halve_portable(uint32_t *out, const uint32_t *a, const tow_field *field);

#endif
