/*
 * Judges a witness from its residues: Q * N - sum of r_i * (x_(i-1)^4 * x^d_i - x_i) must be 0.
 * Everything computed here depends on the secret prime, and only the verdict may be branched on.
 */
#include "core/bytes.h"
#include "hash/blake2s_kernel.h"
#include "math/modp.h"
#include "rsa/rsa_internal.h"
#include "rsa/witness.h"
#include <string.h>

/* Step i of the witness is stage WEIGH_QUOTIENT + i. */
enum { TAKE_MODULUS, TAKE_RESULT, WEIGH_QUOTIENT };

/* Once Q * N is known, their two slots hold the balance and the scale. */
enum { BALANCE = TOW_WITNESS_QUOTIENT, SCALE = TOW_WITNESS_MODULUS };

#define SEED_SIZE 32

/* R^(units + 2): multiplying by it undoes the folding and gives Montgomery form. */
static void compute_scale(uint32_t scale[4], const tow_prime *prime, unsigned units) {
    const uint32_t *so_far = prime->squared;
    while (units > 0) {
        tow_modp_multiply(scale, prime, so_far, units >= 8 ? prime->ninth : prime->squared);
        units -= units >= 8 ? 8 : 1;
        so_far = scale;
    }
}

/* Leaves the balance at Q * N and x in Montgomery form. */
static void weigh_quotient(tow_witness *witness) {
    const tow_prime *prime = witness->prime;
    uint32_t *balance = witness->residues[BALANCE];
    uint32_t scale[4];

    compute_scale(scale, prime, tow_witness_units(witness));
    for (unsigned i = 0; i < witness->degree; i++) {
        tow_modp_multiply(balance, prime, balance, scale);
    }
    tow_modp_multiply(balance, prime, witness->residues[TOW_WITNESS_MODULUS], balance);
    tow_modp_multiply(witness->residues[0], prime, witness->residues[0], scale);
    tow_copy((uint8_t *)witness->residues[SCALE], (const uint8_t *)scale, sizeof scale);
    tow_wipe(scale, sizeof scale);
}

/* The seed moves to the hash's block and stays there; each hash of it yields two challenges. */
static const uint32_t *challenge(tow_witness *witness, unsigned step) {
    tow_blake2s *hash = &witness->hash;
    uint8_t *block = (uint8_t *)hash->block;
    if (step == 1) {
        for (size_t i = 0; i < 8; i++) {
            tow_store32_le(block + 4 * i, hash->state[i]);
        }
        memset(block + SEED_SIZE, 0, TOW_BLAKE2S_BLOCK_SIZE - SEED_SIZE);
        hash->state[4] = 1;
        hash->state[5] = hash->state[6] = hash->state[7] = 0;
    } else if (step % 2 == 0) {
        block[SEED_SIZE]++;
        tow_blake2s_start(hash);
        tow_blake2s_compress(hash->state, hash->block, SEED_SIZE + 1, TOW_BLAKE2S_LAST);
    }
    return &hash->state[step % 2 == 0 ? 0 : 4];
}

static void weigh_step(tow_witness *witness, unsigned step) {
    const tow_prime *prime = witness->prime;
    const uint32_t *weight = challenge(witness, step);
    const uint32_t *x = witness->residues[0];
    const uint32_t *power = witness->residues[step - 1];
    uint32_t *next = witness->residues[step];
    uint32_t half_exponent = witness->power.half_exponent;
    unsigned digit = tow_witness_digit(half_exponent, witness->steps - step);
    uint32_t error[4];

    /* Only a step for the exponent's top digit starts from 1, and so yields plain x^digit. */
    if (step == 1 && half_exponent >> (2 * witness->steps - 1) == 0) {
        digit--;
    } else {
        tow_modp_multiply(error, prime, power, power);
        tow_modp_multiply(error, prime, error, error);
        power = error;
    }
    for (; digit > 0; digit--) {
        tow_modp_multiply(error, prime, power, x);
        power = error;
    }
    tow_modp_multiply(next, prime, next, witness->residues[SCALE]);
    tow_modp_subtract(error, prime, power, next);
    tow_modp_multiply(error, prime, weight, error);
    tow_modp_subtract(witness->residues[BALANCE], prime, witness->residues[BALANCE], error);
    tow_wipe(error, sizeof error);
}

static int balanced(const tow_witness *witness) {
    const uint32_t *balance = witness->residues[BALANCE];
    return (balance[0] | balance[1] | balance[2] | balance[3]) == 0;
}

tow_status tow_witness_step(tow_witness *witness, const uint8_t *y, const tow_rsa_claim *claim) {
    /* Under a prime that was wiped since the start, everything would balance. */
    if (!tow_modp_usable(witness->prime)) {
        return TOW_ERR_PRIME;
    }
    unsigned stage = witness->stage++;
    if (stage == TAKE_MODULUS) {
        tow_witness_take_modulus(witness);
    } else if (stage == TAKE_RESULT) {
        if (y != NULL && !tow_rsa_below_modulus(&witness->power, y)) {
            return TOW_ERR_HINT_RANGE;
        }
        tow_witness_take_result(witness, y, claim);
    } else if (stage == WEIGH_QUOTIENT) {
        weigh_quotient(witness);
    } else {
        weigh_step(witness, stage - WEIGH_QUOTIENT);
        if (stage - WEIGH_QUOTIENT == witness->steps) {
            return balanced(witness) ? TOW_OK : TOW_ERR_HINT_REJECTED;
        }
    }
    return TOW_PENDING;
}
