/* The verify command for each kind of key, and what those share. */
#ifndef POSIX_VERIFY_H
#define POSIX_VERIFY_H

#include "../cli/options.h"
#include "../formats/key_file.h"
#include <tow/status.h>

int verify_rsa(const arguments *args, const public_key *found);
int verify_ecdsa(const arguments *args, const public_key *found);

/* Whether a hint or a helper was named. Fails if not, unless the mode `can_do_without`. */
bool verify_has_help(const arguments *args, bool can_do_without);

/* The contents of --hint. */
der_span verify_read_hint(const arguments *args);

/* Prints the verdict, and returns the exit status. */
int verify_conclude(tow_status verdict, const char *mode);

#endif
