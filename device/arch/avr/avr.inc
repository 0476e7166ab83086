/* What the AVR kernels share. */
.macro function name
    .section .text.\name, "ax", @progbits
    function_in_same_section \name
.endm

/* For a function that shares code with the one before it. */
.macro function_in_same_section name
    .global \name
    .type \name, @function
\name:
.endm

/* For a function that uses every register: 18 bytes of stack. */
.macro save_registers
    .irp register, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 28, 29
    push    \register
    .endr
.endm

.macro restore_and_return
    .irp register, 29, 28, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2
    pop     \register
    .endr
    clr     r1
    ret
.endm

/*
 * The same in 60 bytes less and a few cycles more, through the routines behind -mcall-prologues.
 * Entering overwrites X and Z, and leaves a frame of `size` bytes from Y + 1.
 */
.macro enter_frame size
    ldi     XL, \size
    ldi     XH, 0
    ldi     ZL, lo8(gs(.Lentered\@))
    ldi     ZH, hi8(gs(.Lentered\@))
    jmp     __prologue_saves__
.Lentered\@:
.endm

/* Y must point just below the saved registers, which is where the frame ends. */
.macro leave_frame
    clr     r1
    ldi     ZL, 18
    jmp     __epilogue_restores__
.endm

/* Assembles `body` once for each `index` from `first` to `last`. */
.macro for_each first, last, body:vararg
    .set index, \first
    .rept \last - \first + 1
    \body
    .set index, index + 1
    .endr
.endm
