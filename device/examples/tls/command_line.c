/* The clients' options, and their messages. */
#define _GNU_SOURCE
#include "command_line.h"

#include "cli/report.h"
#include "formats/prime_file.h"
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const option options[] = {
    {"name", "NAME", REQUIRED, "the name that the server's certificate must have"},
    {"ca", "FILE", REQUIRED, "the roots to trust, in PEM"},
    {"helper", "HOST:PORT", REPEATABLE, "a gateway; repeat it to fail over"},
    {"timeout", "SECONDS", OPTIONAL, "how long all helpers together may take (default 5)"},
    {"hints", "FILE", OPTIONAL, "stored hints, from `towrope tls-hints`"},
    PRIME_OPTION,
    {"propagate", NULL, OPTIONAL, "allow the modes that prove the message, not the signature"},
    {"no-slopes", NULL, OPTIONAL, "ask for short ECDSA hints, as on a slow link"},
    {"rsa-key-transport", NULL, OPTIONAL, "BearSSL only: use it, without forward secrecy"},
    {"tls", "VERSION", OPTIONAL, "1.2 or 1.3 alone"},
    {"stock", NULL, OPTIONAL, "leave signatures to the stack, for comparison"},
    {NULL, NULL, OPTIONAL, NULL}};

__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list values) {
    char text[1024];
    vsnprintf(text, sizeof text, format, values);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    for (const char *c = text; *c != '\0'; c++) {
        fputc(iscntrl((unsigned char)*c) ? '?' : *c, stderr);
    }
    fputc('\n', stderr);
}

void notice(const char *format, ...) {
    va_list values;
    va_start(values, format);
    complain(format, values);
    va_end(values);
}

void fail(const char *format, ...) {
    va_list values;
    va_start(values, format);
    complain(format, values);
    va_end(values);
    exit(EXIT_BAD_INPUT);
}

static void print_help(void) {
    printf("Usage: %s HOST:PORT --name NAME --ca FILE [options]\n\n"
           "Fetch a page over TLS, and say which mode checked each signature.\n\n",
           program_invocation_short_name);
    for (const option *o = options; o->name != NULL; o++) {
        const int width = printf("  --%s %s", o->name, o->value != NULL ? o->value : "");
        printf("%*s%s\n", 24 - width, "", o->help);
    }
    puts(
        "\nExits with 0 only after a verified handshake, with 1 if that fails, and with 2 for bad\n"
        "usage or input.");
}

/* Takes the option at the start of `words`, and gives how many of them it used. */
static int take(arguments *args, char **words) {
    const size_t size = strcspn(words[0], "=");
    const option *o = options;
    while (o->name != NULL &&
           (size != strlen(o->name) + 2 || strncmp(words[0] + 2, o->name, size - 2) != 0)) {
        o++;
    }
    if (o->name == NULL) {
        fail("unknown option '%s'; see --help", words[0]);
    }
    if ((o->use != REPEATABLE && option_given(args, o->name)) || args->count == MAX_ARGUMENTS) {
        fail("--%s is given too often", o->name);
    }
    const bool joined = words[0][size] == '=';
    const char *value = joined ? words[0] + size + 1 : words[1];
    if (o->value == NULL ? joined : value == NULL) {
        fail("--%s takes %s", o->name, o->value != NULL ? o->value : "no value");
    }
    args->given[args->count].option = o;
    args->given[args->count++].value = o->value != NULL ? value : "";
    return o->value != NULL && !joined ? 2 : 1;
}

const char *read_command_line(arguments *args, int count, char **words) {
    const char *server = NULL;
    args->count = 0;
    for (int i = 1; i < count;) {
        if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0) {
            print_help();
            exit(EXIT_DONE);
        }
        if (strncmp(words[i], "--", 2) == 0) {
            i += take(args, words + i);
        } else if (server == NULL) {
            server = words[i++];
        } else {
            fail("unexpected argument '%s'; see --help", words[i]);
        }
    }
    if (server == NULL || !option_given(args, "name") || !option_given(args, "ca")) {
        fail("give HOST:PORT, --name NAME and --ca FILE; see --help");
    }
    return server;
}
