#include "math/bignum.h"
#include "core/bytes.h"
#include "math/wide.h"

void tow_bignum_load(uint32_t *out, const uint8_t *in, size_t size) {
    for (; size >= 4; size -= 4) {
        *out++ = tow_load32_be(in + size - 4);
    }
    if (size > 0) {
        *out = 0;
        for (size_t i = 0; i < size; i++) {
            *out = *out << 8 | in[i];
        }
    }
}

void tow_bignum_store(uint8_t *out, const uint32_t *in, size_t size) {
    for (; size >= 4; size -= 4) {
        tow_store32_be(out + size - 4, *in++);
    }
    for (size_t i = 0; i < size; i++) {
        out[size - 1 - i] = (uint8_t)(*in >> (8 * i));
    }
}

void tow_bignum_shift_left(uint32_t *number, size_t count, unsigned bits) {
    if (bits == 0) {
        return;
    }
    for (size_t i = count - 1; i > 0; i--) {
        number[i] = number[i] << bits | number[i - 1] >> (32 - bits);
    }
    number[0] <<= bits;
}

void tow_bignum_shift_right(uint32_t *number, size_t count, unsigned bits) {
    if (bits == 0) {
        return;
    }
    for (size_t i = 0; i < count - 1; i++) {
        number[i] = number[i] >> bits | number[i + 1] << (32 - bits);
    }
    number[count - 1] >>= bits;
}

uint32_t tow_bignum_add_product_portable(uint32_t *sum, const uint32_t *in, size_t count,
                                         uint32_t factor) {
    uint32_t carry = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t total = tow_wide_product(in[i], factor) + sum[i] + carry;
        sum[i] = (uint32_t)total;
        carry = (uint32_t)(total >> 32);
    }
    return carry;
}

void tow_bignum_subtract_masked_portable(uint32_t *number, const uint32_t *in, size_t count,
                                         uint32_t mask) {
    uint32_t borrow = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t difference = (uint64_t)number[i] - (in[i] & mask) - borrow;
        number[i] = (uint32_t)difference;
        borrow = (uint32_t)(difference >> 32) & 1;
    }
}
