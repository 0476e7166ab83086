/*
 * Addition, subtraction and halving modulo P-256's prime for AVR, with no branch on data. From the
 * lowest word up, p is -1, -1, -1, 0, 0, 0, 1, -1.
 *
 * All three keep bytes 0 to 11 of the result at Z, which is `out`, and the rest in r6 to r25.
 */
#include "math/field_arch.h"
#if defined(TOW_FIELD_P256_KERNELS) && defined(TOW_ARCH_AVR)
#include "avr.inc"

#define BYTE(index) ((index) - 6)
#define zero r1
#define mask r26
#define temp r27

/* Takes `out` in r22, a in r20 and b in r18. */
.macro enter
    for_each 6, 17, push index
    push    YL
    push    YH
    movw    ZL, r22
    movw    XL, r20
    movw    YL, r18
.endm

.macro combine_byte operation
    ld      r0, Y+
    .if index < 12
    ld      r25, X+
    \operation r25, r0
    std     Z + index, r25
    .else
    ld      BYTE(index), X+
    \operation BYTE(index), r0
    .endif
.endm

.macro add_mask_in_memory
    ld      r0, Z
    adc     r0, mask
    st      Z+, r0
.endm

/* Takes a + b - p as (a + b + 1) - (p + 1), since the low three words of p + 1 are zero. */
function tow_p256_add
    enter
    sec
    for_each 0, 31, combine_byte adc
    sbc     mask, mask
    com     mask                        /* and sets the carry, which subtracts the 1 at byte 12 */
    for_each 12, 23, sbc BYTE(index), zero
    sbci    BYTE(24), 1
    for_each 25, 27, sbci BYTE(index), 0
    for_each 28, 31, sbci BYTE(index), 0xFF
    sbc     temp, temp
    and     mask, temp
    rjmp    .Ladd_masked_p
    .size tow_p256_add, . - tow_p256_add

function_in_same_section tow_p256_subtract
    enter
    clc
    for_each 0, 31, combine_byte sbc
    sbc     mask, mask
.Ladd_masked_p:
    mov     temp, mask
    andi    temp, 1
    clc
    for_each 0, 11, add_mask_in_memory
    for_each 12, 23, adc BYTE(index), zero
    adc     BYTE(24), temp
    for_each 25, 27, adc BYTE(index), zero
    for_each 28, 31, adc BYTE(index), mask
.Lstore_and_return:
    for_each 12, 31, st Z+, BYTE(index)
    pop     YH
    pop     YL
    for_each 6, 17, pop 23 - index
    ret
    .size tow_p256_subtract, . - tow_p256_subtract

.macro halve_in_memory
    ldd     r0, Y + 11 - index
    ror     r0
    std     Z + 11 - index, r0
.endm

/* An odd a becomes a + p + 1, which leaves the low three words alone. The shift drops the 1. */
function_in_same_section tow_p256_halve
    enter
    movw    YL, XL
    for_each 12, 31, ldd BYTE(index), Y + index
    ld      temp, Y
    andi    temp, 1
    mov     mask, temp
    neg     mask
    add     BYTE(12), temp
    for_each 13, 23, adc BYTE(index), zero
    adc     BYTE(24), temp
    for_each 25, 27, adc BYTE(index), zero
    for_each 28, 31, adc BYTE(index), mask
    for_each 12, 31, ror BYTE(43 - index)
    for_each 0, 11, halve_in_memory
    adiw    ZL, 12
    rjmp    .Lstore_and_return
    .size tow_p256_halve, . - tow_p256_halve

#endif
