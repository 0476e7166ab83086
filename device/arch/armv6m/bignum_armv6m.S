/* The kernels of math/bignum.h for ARMv6-M. Their timing depends on `count` alone. */
#include "core/arch.h"
#ifdef TOW_ARCH_ARMV6M
#include "armv6m.inc"

/*
 * The core multiplies into 32 bits only. Write the factor as f = up * 2^16 - down, with down below
 * 2^16, and a word of input as a = ah * 2^16 + al. One multiplication gives rest = -a * f mod 2^32,
 * and then a * f = high * 2^32 - rest, where
 *
 *     high = ah * up + floor((al * up + (rest >> 16) - ah * down) / 2^16).
 *
 * The fourth partial product, al * down, is never needed: it only fills the bits that the floor
 * drops. The three terms of `high` take in the carries as they are added, so no flag or zero
 * register has to last from one word to the next. That makes 24 cycles a word.
 */
sum          .req r0
in           .req r1
minus_up     .req r2
rest         .req r3
part         .req r4
top          .req r5
carry_even   .req r6
carry_odd    .req r7
sum_end      .req r8
minus_factor .req r12
down         .req lr

#define UNROLL 16
#define WORD_CODE_SIZE 42

.macro add_product_word carry_in, carry_out
    ldm     in!, {part}
    mov     rest, minus_factor
    muls    rest, part
    lsrs    top, part, #16
    uxth    part, part
    muls    part, minus_up
    lsrs    \carry_out, rest, #16
    subs    \carry_out, part            /* al * up + (rest >> 16), which fits */
    mov     part, down
    muls    part, top
    muls    top, minus_up               /* -ah * up */
    subs    \carry_out, part
    sbcs    part, part
    lsls    part, #16                   /* the floor's sign bits */
    lsrs    \carry_out, #16             /* and its low half */
    subs    \carry_in, rest
    sbcs    \carry_out, top
    ldr     top, [sum]
    adds    \carry_in, top
    adcs    \carry_out, part
    stm     sum!, {\carry_in}
.endm

/* r0 = sum, r1 = in, r2 = count, r3 = factor */
function tow_bignum_add_product
    push    {r4-r7, lr}
    mov     r4, sum_end
    push    {r4}
    lsls    r4, r2, #2
    adds    r4, sum
    mov     sum_end, r4

    /* The first round skips as many words as make the count come out even. */
    negs    r2, r2
    movs    r4, #UNROLL - 1
    ands    r2, r4
    movs    r4, #WORD_CODE_SIZE
    muls    r4, r2

    negs    r3, r3
    mov     minus_factor, r3
    sbcs    minus_up, minus_up          /* -up is the top half of -f, signed unless f is 0 */
    lsls    minus_up, #16
    uxth    r5, r3
    mov     down, r5
    lsrs    r3, #16
    orrs    minus_up, r3

    movs    carry_even, #0
    movs    carry_odd, #0
    add     pc, r4                      /* pc reads as two instructions ahead */
    nop
1:  .rept UNROLL / 2
    add_product_word carry_even, carry_odd
    add_product_word carry_odd, carry_even
    .endr
    .if . - 1b != UNROLL * WORD_CODE_SIZE
    .error "WORD_CODE_SIZE is not the size of add_product_word"
    .endif
    cmp     sum, sum_end
    beq     2f
    b       1b

2:  movs    r0, carry_even
    pop     {r3-r7}
    mov     sum_end, r3
    pop     {pc}
    .size tow_bignum_add_product, . - tow_bignum_add_product

number     .req r0
out        .req r2
mask       .req r3
borrow     .req r4 /* 0 or -1, while a comparison has the flags */
number_end .req r12

/* r0 = number, r1 = in, r2 = count, r3 = mask */
function tow_bignum_subtract_masked
    push    {r4-r7, lr}
    lsls    r4, r2, #2
    adds    r4, number
    mov     number_end, r4
    movs    r7, #7
    ands    r7, r2
    mov     out, number
    movs    borrow, #0
    b       2f

    /* Single words, until eight divides what is left. */
1:  negs    borrow, borrow
    ldm     number!, {r4}
    ldm     in!, {r6}
    ands    r6, mask
    sbcs    r4, r6
    stm     out!, {r4}
    sbcs    borrow, borrow
2:  subs    r7, #1
    bpl     1b
    b       4f

3:  negs    borrow, borrow
    .rept 4
    ldm     number!, {r4, r5}
    ldm     in!, {r6, r7}
    ands    r6, mask
    ands    r7, mask
    sbcs    r4, r6
    sbcs    r5, r7
    stm     out!, {r4, r5}
    .endr
    sbcs    borrow, borrow
4:  cmp     number, number_end
    bne     3b
    pop     {r4-r7, pc}
    .size tow_bignum_subtract_masked, . - tow_bignum_subtract_masked

#endif
