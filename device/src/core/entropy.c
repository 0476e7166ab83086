#include "core/entropy.h"
#include "core/bytes.h"
#include <tow/hash.h>

#define DRAW_SIZE 32
#define WINDOW 8

/*
 * Whether any 8 bytes occur twice, which catches a stuck source, a period of up to 56 bytes and a
 * source that returns the same at each call. A good one trips it with probability below 2^-53.
 */
static int repeats(const uint8_t *sample, size_t size) {
    int found = 0;
    for (size_t later = 1; later + WINDOW <= size; later++) {
        for (size_t earlier = 0; earlier < later; earlier++) {
            found |= tow_equal(sample + earlier, sample + later, WINDOW);
        }
    }
    return found;
}

static tow_status draw(uint8_t sample[2 * DRAW_SIZE], const tow_random *random) {
    if (random == NULL || random->fill == NULL) {
        return TOW_ERR_ARGUMENT;
    }
    if (random->fill(random->context, sample, DRAW_SIZE) != 0 ||
        random->fill(random->context, sample + DRAW_SIZE, DRAW_SIZE) != 0) {
        return TOW_ERR_RANDOM;
    }
    return repeats(sample, 2 * (size_t)DRAW_SIZE) ? TOW_ERR_RANDOM_WEAK : TOW_OK;
}

tow_status tow_entropy_seed(uint8_t seed[32], const tow_random *random) {
    /* Zeroed, so that a callback that writes nothing is seen as constant. */
    uint8_t sample[2 * DRAW_SIZE] = {0};
    tow_status status = draw(sample, random);
    if (status == TOW_OK) {
        tow_blake2s hash;
        tow_blake2s_start(&hash);
        tow_blake2s_update(&hash, sample, sizeof sample);
        tow_blake2s_finish(&hash, seed);
    }
    tow_wipe(sample, sizeof sample);
    return status;
}
