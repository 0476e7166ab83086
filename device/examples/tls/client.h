/* What client.c, which is the same for every TLS stack, needs from the file for one. */
#ifndef EXAMPLE_TLS_CLIENT_H
#define EXAMPLE_TLS_CLIENT_H

#include <stdbool.h>
#include <tow/tls.h>

#define NO_ROOTS "'%s' holds no certificate in PEM that this stack can read"

typedef struct {
    const char *name;
    const char *roots_path;
    char *roots; /* PEM */
    int version; /* 12, 13, or 0 for any that the stack has */
    bool key_transport;
    tow_tls *tls; /* NULL to leave the stack as it came */
} connection;

/* Ends the program if the stack cannot do what is asked, or finds no root. */
void stack_set_up(const connection *to);

/* Gives NULL if the server is verified, or else why not. */
const char *stack_handshake(int stream);

/* "TLS 1.2" or "TLS 1.3". */
const char *stack_version(void);

bool stack_write(const char *text, size_t size);

/* Gives 0 once the connection has ended, for whatever reason. */
size_t stack_read(uint8_t *out, size_t capacity);

void stack_close(void);

#endif
