#include "math/field_words.h"
#include "core/flash.h"

/* Volatile, so that no compiler sees that a mask has two values and branches on them. */
static uint32_t mask_of(unsigned condition) {
    volatile uint32_t mask = 0 - (uint32_t)condition;
    return mask;
}

static unsigned add_with_carry(uint32_t *out, uint32_t a, uint32_t b, unsigned carry) {
    uint64_t total = (uint64_t)a + b + carry;
    *out = (uint32_t)total;
    return (unsigned)(total >> 32);
}

unsigned tow_words_add_portable(uint32_t *out, const uint32_t *a, const uint32_t *b, size_t count) {
    unsigned carry = 0;
    for (size_t i = 0; i < count; i++) {
        carry = add_with_carry(&out[i], a[i], b[i], carry);
    }
    return carry;
}

unsigned tow_words_subtract_portable(uint32_t *out, const uint32_t *a, const uint32_t *b,
                                     size_t count) {
    unsigned carry = 1;
    for (size_t i = 0; i < count; i++) {
        carry = add_with_carry(&out[i], a[i], ~b[i], carry);
    }
    return carry ^ 1;
}

unsigned tow_words_subtract_flash_portable(uint32_t *out, const uint32_t *a,
                                           const uint32_t *constant, size_t count) {
    unsigned carry = 1;
    for (size_t i = 0; i < count; i++) {
        carry = add_with_carry(&out[i], a[i], ~tow_flash_u32(&constant[i]), carry);
    }
    return carry ^ 1;
}

unsigned tow_words_add_flash_if_portable(uint32_t *number, const uint32_t *constant,
                                         unsigned condition, size_t count) {
    uint32_t mask = mask_of(condition);
    unsigned carry = 0;
    for (size_t i = 0; i < count; i++) {
        carry = add_with_carry(&number[i], number[i], tow_flash_u32(&constant[i]) & mask, carry);
    }
    return carry;
}

void tow_words_copy_portable(uint32_t *out, const uint32_t *a, size_t count) {
    memmove(out, a, count * sizeof *out);
}

void tow_words_copy_if_portable(uint32_t *out, const uint32_t *a, unsigned condition,
                                size_t count) {
    uint32_t mask = mask_of(condition);
    for (size_t i = 0; i < count; i++) {
        out[i] ^= (out[i] ^ a[i]) & mask;
    }
}

unsigned tow_words_equal_portable(const uint32_t *a, const uint32_t *b, size_t count) {
    uint32_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        bits |= a[i] ^ b[i];
    }
    return (unsigned)((~bits & (bits - 1)) >> 31);
}
