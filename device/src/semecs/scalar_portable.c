#include "core/bytes.h"
#include "core/flash.h"
#include "core/stack.h"
#include "math/wide.h"
#include "semecs/scalar_kernel.h"

/* -1/L mod 2^32 */
#define INVERSE UINT32_C(0x12547e1b)

static const uint32_t order[8] TOW_FLASH = {0x5cf5d3ed, 0x5812631a, 0xa2f79cd6, 0x14def9de,
                                            0,          0,          0,          0x10000000};

/* Returns the word that is carried out. */
static uint32_t add_multiple_of_order(uint32_t sum[8], uint32_t factor) {
    uint64_t carry = 0;
    for (size_t i = 0; i < 8; i++) {
        carry += tow_wide_product(factor, tow_flash_u32(&order[i])) + sum[i];
        sum[i] = (uint32_t)carry;
        carry >>= 32;
    }
    return (uint32_t)carry;
}

/* Modulo 2^256. */
static void subtract_multiple_of_order(uint32_t sum[8], uint32_t factor) {
    for (size_t i = 0; i < 8; i++) {
        sum[i] = ~sum[i];
    }
    add_multiple_of_order(sum, factor);
    for (size_t i = 0; i < 8; i++) {
        sum[i] = ~sum[i];
    }
}

static void multiply(uint32_t product[16], const uint32_t *a, const uint8_t *b) {
    memset(product, 0, 32);
    for (size_t i = 0; i < 8; i++) {
        uint64_t carry = 0;
        for (size_t j = 0; j < 8; j++) {
            carry += tow_wide_product(a[i], tow_load32_le(b + 4 * j)) + product[i + j];
            product[i + j] = (uint32_t)carry;
            carry >>= 32;
        }
        product[i + 8] = (uint32_t)carry;
    }
}

static TOW_NOINLINE void mul_add(uint32_t sum[8], const uint32_t a[8], const uint32_t b[8],
                                 uint32_t work[16]) {
    uint64_t carry = 0;
    multiply(work, a, (const uint8_t *)b);
    for (size_t i = 0; i < 8; i++) {
        carry += add_multiple_of_order(work + i, work[i] * INVERSE);
        carry += work[i + 8];
        work[i + 8] = (uint32_t)carry;
        carry >>= 32;
    }
    uint32_t top = (uint32_t)carry;
    carry = 0;
    for (size_t i = 0; i < 8; i++) {
        carry += (uint64_t)work[i + 8] + sum[i];
        sum[i] = (uint32_t)carry;
        carry >>= 32;
    }
    /* The bits from 252 up are the quotient by L, or one more, which leaves the sum negative. */
    subtract_multiple_of_order(sum, (top + (uint32_t)carry) << 4 | sum[7] >> 28);
    add_multiple_of_order(sum, sum[7] >> 31);
}

void tow_scalar_mul_add_portable(uint32_t sum[8], const uint32_t a[8], const uint32_t b[8],
                                 uint32_t work[16]) {
    mul_add(sum, a, b, work);
    tow_wipe_stack_medium();
}
