/* Names and records in uncompressed wire format. */
#ifndef TOW_DNS_NAME_H
#define TOW_DNS_NAME_H

#include <tow/dns.h>

#define TOW_DNS_MAX_LABEL 63

/* Between a record's owner and its data: type, class, TTL and length. */
#define TOW_DNS_RECORD_HEAD 10

enum {
    TOW_DNS_CLASS_IN = 1,
    TOW_DNS_TYPE_NS = 2,
    TOW_DNS_TYPE_CNAME = 5,
    TOW_DNS_TYPE_SOA = 6,
    TOW_DNS_TYPE_DNAME = 39,
    TOW_DNS_TYPE_OPT = 41,
    TOW_DNS_TYPE_DS = 43,
    TOW_DNS_TYPE_RRSIG = 46,
    TOW_DNS_TYPE_NSEC = 47,
    TOW_DNS_TYPE_DNSKEY = 48,
    TOW_DNS_TYPE_NSEC3 = 50
};

/* Offsets in the data of records. */
enum { TOW_DS_ALGORITHM = 2, TOW_DS_DIGEST_TYPE = 3, TOW_DS_DIGEST = 4 };
enum { TOW_DNSKEY_PROTOCOL = 2, TOW_DNSKEY_ALGORITHM = 3, TOW_DNSKEY_KEY = 4 };
enum {
    TOW_RRSIG_ALGORITHM = 2,
    TOW_RRSIG_LABELS = 3,
    TOW_RRSIG_TTL = 4,
    TOW_RRSIG_EXPIRATION = 8,
    TOW_RRSIG_INCEPTION = 12,
    TOW_RRSIG_KEY_TAG = 16,
    TOW_RRSIG_SIGNER = 18
};

static inline uint8_t tow_dns_lower(uint8_t byte) {
    return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte + ('a' - 'A')) : byte;
}

/* The size of the name that opens these bytes, or 0 if they hold none. */
size_t tow_dns_name_size(const uint8_t *name, size_t available);

/* The rest take well-formed names, and ignore case. */
uint8_t tow_dns_count_labels(const uint8_t *name);
const uint8_t *tow_dns_skip_labels(const uint8_t *name, unsigned count);
int tow_dns_is_wildcard(const uint8_t *name);

/* Orders two labels as RFC 4034 section 6.1 does. */
int tow_dns_compare_labels(const uint8_t *a, const uint8_t *b);

/* How many labels two names share at their ends. */
uint8_t tow_dns_common_labels(const uint8_t *a, const uint8_t *b);

/* Lower case. `out` may be `name`. */
void tow_dns_copy_name(uint8_t *out, const uint8_t *name, size_t size);

/* Returns what follows the record, or NULL unless there is a whole one of class IN. */
const uint8_t *tow_dns_parse_record(tow_dns_record *record, const uint8_t *at, const uint8_t *end);

void tow_dns_put_record_head(uint8_t *out, uint16_t type, uint32_t ttl, uint16_t size);

/* Of a DNSKEY's data (RFC 4034 appendix B). */
uint16_t tow_dns_key_tag(const uint8_t *key, size_t size);

#endif
