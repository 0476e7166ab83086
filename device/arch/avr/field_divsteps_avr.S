/* The kernel of math/field_divsteps.h for AVR. The whole state fits in r2 to r27. */
#include "math/field_arch.h"
#ifdef TOW_ARCH_AVR
#include "avr.inc"

#define F_LOW 2
#define F_FROM_F 6
#define F_FROM_G 10
#define G_LOW 14
#define G_FROM_F 18
#define G_FROM_G 22
#define ZETA 26
#define odd r28
#define swap r1
#define left r29

.macro add_signed_byte g, f
    mov     r0, \f + index
    and     r0, odd
    eor     r0, swap
    adc     \g + index, r0
.endm

.macro add_masked_byte f, g
    mov     r0, \g + index
    and     r0, swap
    adc     \f + index, r0
.endm

.macro mix f, g
    asr     swap                        /* unchanged, and its carry completes the negation */
    for_each 0, 3, add_signed_byte \g, \f
    clc
    for_each 0, 3, add_masked_byte \f, \g
.endm

function tow_divsteps
    save_registers
    movw    ZL, r24
    for_each F_LOW, (ZETA+1), ld index, Z+
    ldi     left, TOW_DIVSTEPS_PER_ROUND
1:  mov     odd, G_LOW
    andi    odd, 1
    neg     odd
    mov     swap, ZETA + 1
    lsl     swap
    sbc     swap, swap
    and     swap, odd
    eor     ZETA, swap
    eor     ZETA + 1, swap
    sbiw    ZETA, 1
    mix     F_LOW, G_LOW
    mix     F_FROM_F, G_FROM_F
    mix     F_FROM_G, G_FROM_G
    clc
    for_each 0, 3, ror G_LOW + 3 - index
    .irp first, F_FROM_F, F_FROM_G
    clc
    for_each 0, 3, rol \first + index
    .endr
    dec     left
    breq    2f
    rjmp    1b
2:  for_each F_LOW, (ZETA+1), st -Z, F_LOW + ZETA + 1 - index
    restore_and_return
    .size tow_divsteps, . - tow_divsteps

#endif
