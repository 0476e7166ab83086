/* The --mode option for ECDSA. */
#ifndef POSIX_ECDSA_MODES_H
#define POSIX_ECDSA_MODES_H

#include "options.h"
#include <tow/ecdsa_assisted.h>

const char *ecdsa_mode_name(tow_ecdsa_mode mode);

/* The set of modes that --mode allows; all of them if it is absent. */
unsigned ecdsa_modes_option(const arguments *args);

#endif
