/* SHA-256's compression against its C twin, which on the host is the same function. */
#include "hash/sha256_kernel.h"
#include "support/check.h"
#include <string.h>

#define TRIALS 12

static uint32_t seed = 1;

/* The block slides through this, so that it has every alignment. */
static uint8_t blocks[TRIALS + 64];
static uint32_t state[8];

static __attribute__((noinline)) uint32_t check_against_twin(const uint8_t *block) {
    uint32_t expected[8];
    memcpy(expected, state, sizeof state);
    tow_sha256_compress_portable(expected, block);
    uint32_t start = test_cycles();
    tow_sha256_compress(state, block);
    uint32_t cycles = test_cycles() - start;
    CHECK(memcmp(state, expected, sizeof state) == 0);
    return cycles;
}

/* From a zero state, the result is the last working state. */
static __attribute__((noinline)) void test_stack(void) {
    seeded_bytes(&seed, blocks, sizeof blocks);
    test_stack_clear();
    tow_sha256_compress(state, blocks);
    CHECK(!test_stack_holds(state, sizeof state));
}

void run_tests(void) {
    test_stack();
    /* The time may depend on the block's alignment, and on nothing else. */
    uint32_t cycles[4];
    for (size_t i = 0; i < 4; i++) {
        cycles[i] = check_against_twin(blocks + i);
    }
    for (size_t i = 0; i < TRIALS; i++) {
        void (*fill)(uint32_t *, void *, size_t) = i % 2 ? seeded_bytes : seeded_edge_bytes;
        fill(&seed, state, sizeof state);
        fill(&seed, blocks, sizeof blocks);
        CHECK(check_against_twin(blocks + i) == cycles[i % 4]);
    }
}
