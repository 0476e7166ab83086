#ifndef POSIX_SYSTEM_RANDOM_H
#define POSIX_SYSTEM_RANDOM_H

#include <tow/platform.h>

/* The kernel's generator. Early in a boot it waits until that is seeded. */
extern const tow_random system_random;

#endif
