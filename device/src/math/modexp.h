/* Full-size exponentiation by a public exponent, in steps, with nothing precomputed for the key. */
#ifndef TOW_MATH_MODEXP_H
#define TOW_MATH_MODEXP_H

#include <tow/rsa.h>

/*
 * Lays out `work`, which is TOW_RSA_WORK_WORDS long, for a modulus of 1024 to 4096 bits and an
 * exponent of at least 3. With `secret` set, no branch or address depends on the base, and
 * no step leaves a trace of it on the stack.
 */
void tow_modexp_init(tow_modexp *modexp, const tow_rsa_power *power, uint32_t *work, int secret);

/*
 * Optional, straight after init: reads the base from the caller's memory, which must stay as it is
 * until the last step. `work` then need only be TOW_RSA_SMALL_WORK_WORDS long.
 */
static inline void tow_modexp_borrow_base(tow_modexp *modexp, const uint8_t *base) {
    modexp->borrowed = base;
}

/*
 * Room for power.size bytes, inside the workspace. Before the first step the caller puts the base
 * there (unless it is borrowed), big-endian and below the modulus; after the last, the result is
 * there in the same form.
 */
uint8_t *tow_modexp_number(const tow_modexp *modexp);

/* Does a bounded amount of work. Returns TOW_PENDING, or TOW_OK once the result is ready. */
tow_status tow_modexp_step(tow_modexp *modexp);

/* The same, for every step or for none. It is faster for a secret base, and links more code. */
tow_status tow_modexp_step_secret(tow_modexp *modexp);

/* Wipes the workspace and the state. */
void tow_modexp_wipe(tow_modexp *modexp);

#endif
