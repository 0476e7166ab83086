/* Writes one signed set of a chain in memory to the validator, as a proof would have it. */
#ifndef TOW_DNS_CHAIN_SET_H
#define TOW_DNS_CHAIN_SET_H

#include "dns/dns_internal.h"
#include <tow/dns_chain.h>

/* An RRSIG, taken apart. */
typedef struct {
    tow_dns_record record;
    const uint8_t *signature;
    uint16_t type, signature_size;
} tow_dns_rrsig;

/* The record at this place, which must be the start of one. Returns the place of the next. */
const uint8_t *tow_dns_chain_record(const tow_dns_chain *chain, tow_dns_record *record,
                                    const uint8_t *place);

/* Returns 0 unless the record there is a whole RRSIG by the validator's current zone. */
int tow_dns_chain_rrsig(const tow_dns_chain *chain, tow_dns_rrsig *rrsig, const uint8_t *place);

/* Whether it covers the current zone's own DNSKEY set. */
int tow_dns_chain_signs_keys(const tow_dns_chain *chain, const tow_dns_rrsig *rrsig);

/* Whether the record is a DNSKEY of the current zone with this algorithm and key tag. */
int tow_dns_chain_is_key(const tow_dns_chain *chain, const tow_dns_record *key, uint8_t algorithm,
                         const uint8_t *tag);

/* In this order, for the chain's current key and RRSIG. Each returns TOW_PENDING or an error. */
tow_status tow_dns_chain_write_key(tow_dns_chain *chain);
tow_status tow_dns_chain_write_head(tow_dns_chain *chain, uint8_t step);
tow_status tow_dns_chain_count_record(tow_dns_chain *chain); /* until `count` is 0 again */
tow_status tow_dns_chain_write_record(tow_dns_chain *chain); /* until `record` is NULL */
tow_status tow_dns_chain_write_signature(tow_dns_chain *chain);

#endif
