/*
 * Kernels that add and subtract numbers of 1 to TOW_WORDS_MAX_COUNT words in constant time. Each
 * returns the carry or the borrow, 0 or 1. They work upwards, so an input may overlap `out` if it
 * starts no lower.
 */
#ifndef TOW_MATH_FIELD_WORDS_H
#define TOW_MATH_FIELD_WORDS_H

#include "math/field_arch.h"
#include <stddef.h>
#include <stdint.h>

unsigned tow_words_add_portable(uint32_t *out, const uint32_t *a, const uint32_t *b, size_t count);
unsigned tow_words_subtract_portable(uint32_t *out, const uint32_t *a, const uint32_t *b,
                                     size_t count);

/* In these two, `constant` is in flash. `condition` is 0 or 1. */
unsigned tow_words_subtract_flash_portable(uint32_t *out, const uint32_t *a,
                                           const uint32_t *constant, size_t count);
unsigned tow_words_add_flash_if_portable(uint32_t *number, const uint32_t *constant,
                                         unsigned condition, size_t count);

#if defined(TOW_ARCH_ARMV6M) || defined(TOW_ARCH_AVR)
unsigned tow_words_add(uint32_t *out, const uint32_t *a, const uint32_t *b, size_t count);
unsigned tow_words_subtract(uint32_t *out, const uint32_t *a, const uint32_t *b, size_t count);
unsigned tow_words_subtract_flash(uint32_t *out, const uint32_t *a, const uint32_t *constant,
                                  size_t count);
unsigned tow_words_add_flash_if(uint32_t *number, const uint32_t *constant, unsigned condition,
                                size_t count);
#else
#define tow_words_add tow_words_add_portable
#define tow_words_subtract tow_words_subtract_portable
#define tow_words_subtract_flash tow_words_subtract_flash_portable
#define tow_words_add_flash_if tow_words_add_flash_if_portable
#endif

#endif
