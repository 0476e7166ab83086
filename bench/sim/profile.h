/* Cycles and calls for each function. */
#ifndef SIM_PROFILE_H
#define SIM_PROFILE_H

#include "machine.h"

void profile_start(const machine *core);
void profile_arrive(machine *core, uint32_t address);
void profile_stop(const machine *core);

void profile_print(void);

/* The cycles of a function's longest call, with all that it called; 0 if it never ran. */
uint64_t profile_longest(const char *name);

#endif
