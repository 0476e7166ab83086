#ifndef TOW_BEARSSL_INTERNAL_H
#define TOW_BEARSSL_INTERNAL_H

#include "tow_bearssl.h"
#include <stddef.h>

/* The port whose `member` is at `address`. */
#define PORT_OF(address, member)                                                                   \
    ((const tow_bearssl *)(const void *)((const char *)(address)-offsetof(tow_bearssl, member)))

static inline tow_rsa_key rsa_key_of(const br_rsa_public_key *key) {
    return (tow_rsa_key){key->n, key->nlen, key->e, key->elen, 0};
}

#endif
