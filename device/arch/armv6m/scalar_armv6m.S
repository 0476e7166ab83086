/*
 * The kernel of semecs/scalar_kernel.h for ARMv6-M. No branch or address depends on the data.
 *
 * Montgomery's factor m replaces the product's low half as that is cleared. Of m * L, the rows add
 * m * DELTA, and m * 2^252 joins at the end.
 */
#include "core/arch.h"
#ifdef TOW_ARCH_ARMV6M
#include "armv6m.inc"

target      .req r0
source      .req r1
factor      .req r3 /* Within a row, its high half. */
carry       .req r4
factor_low  .req r8
next_a      .req r9
overflow    .req r9 /* once a has been read */
work        .req r10
row_end     .req r11
word_of_m   .req r12

#define INVERSE 0x12547e1b /* -1/L mod 2^32 */

/* r5:r7 += product * 2^16 */
.macro add_middle product
    lsls    carry, \product, #16
    lsrs    \product, #16
    adds    r7, carry
    adcs    r5, \product
.endm

/* carry:*target++ = *target + *source++ * factor + carry */
.macro step
    ldm     source!, {r5}
    uxth    r6, r5
    lsrs    r5, #16
    mov     r7, factor_low
    muls    r7, r6
    muls    r6, factor
    mov     r2, factor_low
    muls    r2, r5
    muls    r5, factor
    adds    r7, carry
    movs    carry, #0
    adcs    r5, carry
    add_middle r6
    add_middle r2
    ldr     r6, [target]
    adds    r7, r6
    movs    carry, #0
    adcs    carry, r5
    stm     target!, {r7}
.endm

/* Adds factor * the words at `source` to the 4 or 8 at `target`, and moves both past them. */
.macro add_row words
    movs    r2, #4 * \words
    bl      row
.endm

/* Branches to `label` until `target` is `offset` bytes into the work area. */
.macro until_target_at offset, label
    mov     r2, work
    adds    r2, #\offset
    cmp     target, r2
    bne     \label
.endm

/* Takes the sum in r0, a in r1, b in r2 and the work area in r3. */
function tow_scalar_mul_add_armv6m
    save_registers
    push    {r0, r2}
    mov     next_a, r1
    mov     work, r3
    .irp register, r4, r5, r6, r7
    movs    \register, #0
    .endr
    movs    target, r3
    stm     r3!, {r4-r7}
    stm     r3!, {r4-r7}

    /* The product, a word of a at a time. */
1:  mov     r2, next_a
    ldrb    factor, [r2, #3]
    .irp byte, 2, 1, 0
    ldrb    r4, [r2, #\byte]
    lsls    factor, #8
    orrs    factor, r4
    .endr
    adds    r2, #4
    mov     next_a, r2
    ldr     source, [sp, #4]
    add_row 8
    str     carry, [target]
    subs    target, #28
    until_target_at 32, 1b

    /* The reduction. The low four bits of m * 2^252 fall in the low half, and go in first. */
    mov     target, work
    ldr     r2, [target]
    ldr     r4, =INVERSE
    muls    r2, r4
    lsls    r2, #28
    ldr     r4, [target, #28]
    adds    r4, r2
    str     r4, [target, #28]
    movs    r2, #0
    mov     overflow, r2
    adcs    r2, r2
    str     r2, [sp, #4]            /* Their carry belongs to the high half. */
2:  ldr     factor, [target]
    ldr     r2, =INVERSE
    muls    factor, r2
    mov     word_of_m, factor
    ldr     source, =order
    add_row 4
    add     carry, overflow         /* DELTA's top word is small, so this cannot overflow. */
    ldr     r2, [target]
    adds    r2, carry
    str     r2, [target]
    movs    r2, #0
    adcs    r2, r2
    mov     overflow, r2
    subs    target, #16
    mov     r2, word_of_m
    stm     target!, {r2}
    until_target_at 32, 2b

    /* The last overflow runs through the top four words. */
    mov     r2, overflow
    adds    target, #16
    movs    r1, target
    ldm     r1!, {r4-r7}
    movs    r3, #0
    adds    r4, r2
    .irp register, r5, r6, r7, r3
    movs    r2, #0
    adcs    \register, r2
    .endr
    stm     target!, {r4-r7}
    mov     overflow, r3

    /* sum += the high half + m / 16. Clearing the high half gives m a top word of zero. */
    ldr     r1, [sp]
    ldr     carry, [sp, #4]
    mov     target, work
    ldm     target!, {r5}
    movs    r7, #0
3:  ldr     r2, [target, #28]
    str     r7, [target, #28]
    lsrs    r6, r5, #4
    ldm     target!, {r5}
    lsls    r3, r5, #28
    orrs    r6, r3
    adds    r6, carry
    movs    carry, #0
    adcs    carry, r7
    adds    r6, r2
    adcs    carry, r7
    ldr     r2, [r1]
    adds    r6, r2
    adcs    carry, r7
    stm     r1!, {r6}
    until_target_at 36, 3b

    /* The bits from 252 up are the quotient by L, or one more, which leaves the sum negative. */
    add     carry, overflow
    lsls    factor, carry, #4
    lsrs    r6, #28
    orrs    factor, r6
    ldr     target, [sp]
    ldr     source, =minus_order
    add_row 8
    lsrs    factor, r7, #31
    subs    target, #32
    add_row 8

    movs    carry, #0
    str     carry, [sp, #4]
    add     sp, #8
    restore_and_return

/* Takes the row's size in bytes in r2, and leaves its top word in r7. */
row:
    adds    r2, target
    mov     row_end, r2
    uxth    r2, factor
    mov     factor_low, r2
    lsrs    factor, #16
    movs    carry, #0
1:  .rept 4
    step
    .endr
    cmp     target, row_end
    bne     1b
    bx      lr
    .ltorg

    .balign 4
minus_order: /* 2^256 - L */
    .word   0xa30a2c13, 0xa7ed9ce5, 0x5d086329, 0xeb210621, -1, -1, -1, 0xefffffff
order:
    .word   0x5cf5d3ed, 0x5812631a, 0xa2f79cd6, 0x14def9de, 0, 0, 0, 0x10000000
    .size tow_scalar_mul_add_armv6m, . - tow_scalar_mul_add_armv6m

#endif
