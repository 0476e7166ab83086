/* Randomness with a health check. */
#ifndef TOW_CORE_ENTROPY_H
#define TOW_CORE_ENTROPY_H

#include <tow/platform.h>
#include <tow/status.h>

/* Hashes two draws into a seed. Refuses a source that is constant or repeats. */
tow_status tow_entropy_seed(uint8_t seed[32], const tow_random *random);

#endif
