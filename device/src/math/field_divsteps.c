#include "math/field_divsteps.h"

/* An odd g takes in f. If delta is positive it takes in -f instead, and f becomes what g was. */
static void mix(uint32_t *f, uint32_t *g, uint32_t odd, uint32_t swap) {
    *g += ((*f & odd) ^ swap) - swap;
    *f += *g & swap;
}

void tow_divsteps_portable(tow_divstep_state *state) {
    tow_divstep_row *f = &state->f;
    tow_divstep_row *g = &state->g;
    for (int step = 0; step < TOW_DIVSTEPS_PER_ROUND; step++) {
        /* Volatile, so that no compiler sees that a mask has two values and branches on them. */
        volatile uint32_t odd = 0 - (g->low & 1);
        volatile uint32_t swap = odd & (0 - (uint32_t)(state->zeta >> 15));
        state->zeta = (uint16_t)((state->zeta ^ swap) - 1);
        mix(&f->low, &g->low, odd, swap);
        mix(&f->from_f, &g->from_f, odd, swap);
        mix(&f->from_g, &g->from_g, odd, swap);
        g->low >>= 1;
        f->from_f <<= 1;
        f->from_g <<= 1;
    }
}
