#ifndef EXAMPLE_TLS_COMMAND_LINE_H
#define EXAMPLE_TLS_COMMAND_LINE_H

#include "cli/options.h"

/* Fills `args` and gives the server's HOST:PORT, or ends the program. */
const char *read_command_line(arguments *args, int count, char **words);

#endif
