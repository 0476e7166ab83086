/* The kernels of math/field_words.h for AVR. Their timing depends on `count` alone. */
#include "math/field_arch.h"
#ifdef TOW_ARCH_AVR
#include "avr.inc"

#define byte r19
#define mask r20

/* DEC leaves the carry alone. */
.macro for_each_byte count, body:vararg
1:  .rept 4
    \body
    .endr
    dec     \count
    brne    1b
.endm

/* Runs `body` as one chain over r18 words, and returns the last carry. */
.macro chain body:vararg
    clc
    for_each_byte r18, \body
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
    chain   combine_byte \load, \operation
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
    chain   add_masked_byte
    ret
    .size tow_words_add_flash_if, . - tow_words_add_flash_if

.macro copy_byte
    ld      byte, Z+
    st      X+, byte
.endm

/* r24 = out, r22 = a, r20 = count */
function tow_words_copy
    movw    XL, r24
    movw    ZL, r22
    for_each_byte r20, copy_byte
    ret
    .size tow_words_copy, . - tow_words_copy

.macro copy_masked_byte
    ld      byte, X
    ld      r0, Z+
    eor     r0, byte
    and     r0, mask
    eor     byte, r0
    st      X+, byte
.endm

/* r24 = out, r22 = a, r20 = condition, r18 = count */
function tow_words_copy_if
    movw    XL, r24
    movw    ZL, r22
    neg     mask
    for_each_byte r18, copy_masked_byte
    ret
    .size tow_words_copy_if, . - tow_words_copy_if

.macro compare_byte
    ld      byte, X+
    ld      r0, Z+
    eor     byte, r0
    or      r25, byte
.endm

/* r24 = a, r22 = b, r20 = count */
function tow_words_equal
    movw    XL, r24
    movw    ZL, r22
    clr     r25
    for_each_byte r20, compare_byte
    cpi     r25, 1                      /* sets the carry only for 0 */
    ldi     r24, 0
    ldi     r25, 0
    rol     r24
    ret
    .size tow_words_equal, . - tow_words_equal

#endif
