/* Test data as lower-case hex in flash. */
#ifndef TOW_TESTS_HEX_H
#define TOW_TESTS_HEX_H

#include "core/flash.h"

/* Returns the number of bytes. */
size_t hex_decode(uint8_t *out, const char *hex);

/* Whether `bytes` starts with all of `hex`. */
int hex_matches(const uint8_t *bytes, const char *hex);

/* Whether all `size` bytes are zero. */
int is_wiped(const void *memory, size_t size);

#endif
