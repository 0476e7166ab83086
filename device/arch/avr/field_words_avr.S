/* The kernels of math/field_words.h for AVR. Their timing depends on `count` alone. */
#include "math/field_arch.h"
#ifdef TOW_ARCH_AVR
#include "avr.inc"

#define count r18
#define byte r19
#define mask r20

/* Runs `body` on each byte, and returns the last carry. DEC leaves the carry alone. */
.macro for_each_byte body:vararg
    clc
1:  .rept 4
    \body
    .endr
    dec     count
    brne    1b
    ldi     r24, 0
    ldi     r25, 0
    rol     r24
.endm

.macro combine_byte load, operation
    ld      byte, X+
    \load   r0, Z+
    \operation byte, r0
    st      Y+, byte
.endm

/* Takes `out` in r24, a in r22 and b in r20. */
.macro combine name, load, operation
function \name
    movw    XL, r22
    movw    ZL, r20
    movw    r22, YL
    movw    YL, r24
    for_each_byte combine_byte \load, \operation
    movw    YL, r22
    ret
    .size \name, . - \name
.endm

    combine tow_words_add, ld, adc
    combine tow_words_subtract, ld, sbc
    combine tow_words_subtract_flash, lpm, sbc

.macro add_masked_byte
    ld      byte, X
    lpm     r0, Z+
    and     r0, mask
    adc     byte, r0
    st      X+, byte
.endm

/* r24 = number, r22 = constant, r20 = condition */
function tow_words_add_flash_if
    movw    XL, r24
    movw    ZL, r22
    neg     mask
    for_each_byte add_masked_byte
    ret
    .size tow_words_add_flash_if, . - tow_words_add_flash_if

#endif
