/* Algorithm 15 of DNSSEC, from libsodium. */
#ifndef POSIX_ED25519_H
#define POSIX_ED25519_H

#include <tow/dns.h>

/* NULL in a build without that library. */
const tow_dns_ed25519 *ed25519_verifier(void);

#endif
