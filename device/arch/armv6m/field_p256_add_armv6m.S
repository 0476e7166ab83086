/*
 * Addition, subtraction and halving modulo P-256's prime for ARMv6-M, with no branch on data.
 * From the lowest word up, p is -1, -1, -1, 0, 0, 0, 1, -1.
 */
#include "math/field_arch.h"
#if defined(TOW_FIELD_P256_KERNELS) && defined(TOW_ARCH_ARMV6M)
#include "armv6m.inc"

out  .req r1
in_a .req r2
in_b .req r0
mask .req r2
temp .req r0

/* Combines a and b. Words 0 and 1 go to r12 and lr, word 2 to `out`, and the rest to r3 to r7. */
.macro combine first, rest
    movs    in_b, r3
    ldm     in_a!, {r3-r5}
    ldm     in_b!, {r6, r7}
    \first  r3, r6
    \rest   r4, r7
    mov     r12, r3
    mov     lr, r4
    ldm     in_b!, {r4, r6, r7}
    \rest   r5, r4
    str     r5, [out, #8]
    ldm     in_a!, {r3-r5}
    \rest   r3, r6
    \rest   r4, r7
    ldm     in_b!, {r6}
    \rest   r5, r6
    ldm     in_a!, {r6, r7}
    ldm     in_b, {r0, r2}
    \rest   r6, r0
    \rest   r7, r2
.endm

.macro add_masked_p_and_return
    mov     temp, r12
    adds    temp, mask
    stm     out!, {temp}
    mov     temp, lr
    adcs    temp, mask
    stm     out!, {temp}
    ldr     temp, [out]
    adcs    temp, mask
    stm     out!, {temp}
    movs    temp, #0
    adcs    r3, temp
    adcs    r4, temp
    adcs    r5, temp
    movs    temp, #1
    ands    temp, mask
    adcs    r6, temp
    adcs    r7, mask
    stm     out!, {r3-r7}
    pop     {r4-r7, pc}
.endm

/* Takes a + b - p as (a + b + 1) - (p + 1), since the low three words of p + 1 are zero. */
function tow_p256_add
    push    {r4-r7, lr}
    cmp     r0, r0                      /* sets the carry */
    combine adcs, adcs
    sbcs    mask, mask
    movs    temp, #0
    subs    r3, #1
    sbcs    r4, temp
    sbcs    r5, temp
    movs    temp, #1
    sbcs    r6, temp
    movs    temp, #0
    adcs    r7, temp                    /* the same as subtracting -1 */
    adcs    mask, temp
    add_masked_p_and_return
    .size tow_p256_add, . - tow_p256_add

function tow_p256_subtract
    push    {r4-r7, lr}
    combine subs, sbcs
    sbcs    mask, mask
    add_masked_p_and_return
    .size tow_p256_subtract, . - tow_p256_subtract

.macro shift_in_bit word, above, spare
    lsrs    \word, #1
    lsls    \spare, \above, #31
    orrs    \word, \spare
.endm

/* (a >> 1) + (p + 1) / 2 if a is odd. That constant is 0, 0, 2^31, 0, 0, 2^31, 2^31, 2^31 - 1. */
function tow_p256_halve
    push    {r4-r7, lr}
    ldm     in_a!, {r3-r5}
    lsls    r6, r3, #31
    mov     r12, r6
    asrs    r6, #31
    lsrs    r6, #1
    mov     lr, r6
    shift_in_bit r3, r4, r6
    shift_in_bit r4, r5, r6
    stm     out!, {r3, r4}
    movs    r0, r5
    ldm     in_a!, {r3-r7}
    shift_in_bit r0, r3, r2
    shift_in_bit r3, r4, r2
    shift_in_bit r4, r5, r2
    shift_in_bit r5, r6, r2
    shift_in_bit r6, r7, r2
    lsrs    r7, #1
    mov     r2, r12
    adds    r0, r2
    movs    r2, #0
    adcs    r3, r2
    adcs    r4, r2
    mov     r2, r12
    adcs    r5, r2
    adcs    r6, r2
    mov     r2, lr
    adcs    r7, r2
    stm     out!, {r0, r3-r7}
    pop     {r4-r7, pc}
    .size tow_p256_halve, . - tow_p256_halve

#endif
