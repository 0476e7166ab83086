/*
 * DNSSEC validation of a plain chain in memory, with no helper: uncompressed records back to back,
 * in any order (RFC 9102, without its lifetime field). The config needs the unaided modes.
 */
#ifndef TOW_DNS_CHAIN_H
#define TOW_DNS_CHAIN_H

#include <tow/dns.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tow_dns_chain {
    tow_dns dns; /* step its task, and then read its verdict and records as in tow/dns.h */
    /* Private. */
    tow_dns_state saved;
    const uint8_t *first, *end;
    const uint8_t *rrsig, *key, *ds, *record;
    tow_status (*next)(struct tow_dns_chain *chain);
    uint16_t count;
    uint8_t goal, encloser, marks, is_attempting;
    int8_t failure;
} tow_dns_chain;

/* It fills the config's cache, but always validates from the anchor. */
tow_status tow_dns_chain_start(tow_dns_chain *chain, const tow_dns_config *config,
                               const tow_dns_question *question, const uint8_t *records,
                               size_t size);

#ifdef __cplusplus
}
#endif
#endif
