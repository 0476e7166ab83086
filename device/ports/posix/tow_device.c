/* tow-device: libtow as a command. */
#include "cli/report.h"
#include "commands/commands.h"
#include <stdio.h>
#include <string.h>

#define VERSION "0.1.0"

static const command *const commands[] = {&verify_command, &encrypt_command, &prime_command, NULL};

static void print_usage(FILE *out) {
    (void)fputs("Usage: tow-device COMMAND [options]\n\n"
                "Public-key cryptography as a small device does it, with an untrusted helper.\n\n",
                out);
    for (const command *const *cmd = commands; *cmd != NULL; cmd++) {
        (void)fprintf(out, "  %-10s%s\n", (*cmd)->name, (*cmd)->summary);
    }
    (void)fputs("\nSee `tow-device COMMAND --help`, and `tow-device --version`.\n", out);
}

static const command *find_command(const char *name) {
    for (const command *const *cmd = commands; *cmd != NULL; cmd++) {
        if (strcmp((*cmd)->name, name) == 0) {
            return *cmd;
        }
    }
    fail("unknown command '%s'; see `tow-device --help`", name);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    const char *first = argv[1];
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0) {
        print_usage(stdout);
        return EXIT_DONE;
    }
    if (strcmp(first, "--version") == 0) {
        puts("tow-device " VERSION);
        return EXIT_DONE;
    }
    return command_run(find_command(first), argc - 2, argv + 2);
}
