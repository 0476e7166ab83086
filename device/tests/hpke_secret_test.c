/* HPKE's key schedule neither times nor leaves behind its secret. tests/sensor checks its output.
 */
#include "core/stack.h"
#include "inbox/inbox_internal.h"
#include "support/check.h"

static uint8_t shared[TOW_P256_SHARED_SIZE], data[TOW_SEMECS_KEY_SIZE];
static uint32_t cycles, residue;

TOW_NOINLINE static void measure(void) {
    static const uint8_t key[TOW_P256_PUBLIC_SIZE] = {4};
    static const tow_piece info = {key, sizeof key};
    test_stack_clear();
    tow_hpke_mask(data, sizeof data, shared, key, key, &info);
    residue = test_stack_digest();
    const uint32_t start = test_cycles();
    tow_hpke_mask(data, sizeof data, shared, key, key, &info);
    cycles = test_cycles() - start;
}

void run_tests(void) {
    static uint32_t seed = 1, first_cycles, first_residue;
    static const uint8_t zeros[sizeof data];
    seeded_bytes(&seed, shared, sizeof shared);
    measure();
    first_cycles = cycles;
    first_residue = residue;
    seeded_bytes(&seed, shared, sizeof shared);
    measure();
    CHECK(cycles == first_cycles);
    CHECK(residue == first_residue);
    CHECK(memcmp(data, zeros, sizeof data) == 0); /* masked twice */
}
