/* The kernels of math/bignum.h for AVR. Their timing depends on `count` alone. */
#include "core/arch.h"
#ifdef TOW_ARCH_AVR
#include "avr.inc"

/* Both take the sum or number in r24, `in` in r22, the count in r20 and a word in r16 to r19. */
#define count r20
#define byte r21
#define low r28
#define zero r29
#define held r14
#define held_high r15

/*
 * Adds one byte of input times the four of the factor. The products by bytes 1 and 3 do not overlap
 * each other, nor do those by 0 and 2, so each pair takes one chain of carries. c0 to c3 carry in,
 * and c1, c2, c3, c0 carry out.
 */
.macro add_product_byte c0, c1, c2, c3
    ld      byte, X+
    ld      low, Z
    mul     byte, r17
    movw    held, r0
    mul     byte, r19
    add     low, \c0
    adc     \c1, held
    adc     \c2, held_high
    adc     \c3, r0
    mov     \c0, r1
    adc     \c0, zero
    mul     byte, r16
    movw    held, r0
    mul     byte, r18
    add     low, held
    adc     \c1, held_high
    adc     \c2, r0
    adc     \c3, r1
    adc     \c0, zero
    st      Z+, low
.endm

function tow_bignum_add_product
    push    held
    push    held_high
    push    low
    push    zero
    movw    r30, r24
    movw    r26, r22
    clr     zero
    clr     r22
    clr     r23
    movw    r24, r22
1:  add_product_byte r22, r23, r24, r25
    add_product_byte r23, r24, r25, r22
    add_product_byte r24, r25, r22, r23
    add_product_byte r25, r22, r23, r24
    dec     count
    breq    2f
    rjmp    1b
2:  clr     r1
    pop     zero
    pop     low
    pop     held_high
    pop     held
    ret
    .size tow_bignum_add_product, . - tow_bignum_add_product

function tow_bignum_subtract_masked
    movw    r30, r24
    movw    r26, r22
    clc
1:  .rept 4
    ld      byte, X+
    and     byte, r16
    ld      r0, Z
    sbc     r0, byte
    st      Z+, r0
    .endr
    dec     count                       /* leaves the borrow alone */
    brne    1b
    ret
    .size tow_bignum_subtract_masked, . - tow_bignum_subtract_masked

#endif
