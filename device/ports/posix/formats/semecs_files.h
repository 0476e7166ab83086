/* A SEMECS signer made from the files that --key and --counter name. Errors end the program. */
#ifndef POSIX_SEMECS_FILES_H
#define POSIX_SEMECS_FILES_H

#include "../cli/options.h"
#include <tow/semecs.h>

/* There is one signer. It holds the counter's lock until the program ends, and is then wiped. */
tow_semecs *semecs_files_open(uint8_t identity[TOW_SEMECS_IDENTITY_SIZE], const arguments *args);

/* Reads a key that has never signed, and destroys its two files, so that it has one signer. */
void semecs_files_take(uint8_t taken[TOW_SEMECS_KEY_SIZE], const char *key_path);

/* Fails if the output file is a key or a counter, which not even --force may replace. */
void semecs_files_protect(const char *path);

#endif
