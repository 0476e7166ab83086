#include "support/check.h"

uint32_t seeded_word(uint32_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return *state;
}

void seeded_bytes(uint32_t *state, void *out, size_t size) {
    uint8_t *bytes = out;
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)(seeded_word(state) >> 16);
    }
}

static int fill(void *state, uint8_t *out, size_t size) {
    seeded_bytes(state, out, size);
    return 0;
}

tow_random seeded_random(uint32_t *state) {
    tow_random random;
    random.context = state;
    random.fill = fill;
    return random;
}

void seeded_edge_bytes(uint32_t *state, void *out, size_t size) {
    uint8_t *bytes = out;
    uint8_t run = (seeded_word(state) & 0x100) ? 0xFF : 0x00;
    for (size_t i = 0; i < size; i++) {
        uint32_t draw = seeded_word(state);
        if ((draw & 0xF00) == 0) {
            run = (uint8_t)~run;
        }
        bytes[i] = (draw & 0xF000) == 0 ? (uint8_t)(draw >> 16) : run;
    }
}
