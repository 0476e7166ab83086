/* The insides of a DNSSEC validator, here only so that callers can allocate one. Use tow/dns.h. */
#ifndef TOW_DNS_PRIVATE_H
#define TOW_DNS_PRIVATE_H

#include <tow/ecdsa.h>
#include <tow/rsa.h>

#define TOW_DNS_MAX_NAME 255
#define TOW_DNS_SLOTS 4

struct tow_dns;

/* Each returns TOW_PENDING to go on, or an error. */
typedef tow_status tow_dns_action(struct tow_dns *dns);
typedef tow_status tow_dns_sink(struct tow_dns *dns, const uint8_t *piece, size_t size);

/* The field being read. Its bytes go to `to` and to `sink`, if set, and then `then` acts on it. */
typedef struct {
    uint8_t *to;
    tow_dns_sink *sink;
    tow_dns_action *then;
    uint16_t wanted;
    uint16_t budget;
    uint16_t query_id, trailer;
    uint8_t rsa_modes, ecdsa_modes, verdict;
    uint8_t field[24];
} tow_dns_input;

/* The signed set being read. */
typedef struct {
    uint8_t step, at, mark, mode, hash, expanded, has_key, marked, skips_hint;
    uint16_t type, records_left, record_left;
    uint32_t ttl;
    size_t message_size;
    tow_task *check;
} tow_dns_set;

typedef struct {
    uint8_t fingerprint[32];
    uint32_t lifetime;
} tow_dns_slot;

/* All that carries over from one step of a proof to the next, except the key. */
typedef struct {
    uint8_t phase, labels, name_size, zone, at_anchor, digests_offered, encloser, facts;
    uint16_t key_size, key_tag;
    uint32_t lifetime; /* the seconds for which the zone's key may be cached */
    size_t authentic_size, answer_size;
    uint8_t slot_zones[TOW_DNS_SLOTS];
    uint8_t cuts[16]; /* bit n: the proof has shown that the ancestor with n labels is a zone */
    uint8_t ds[4 + 48];
    tow_dns_slot slots[TOW_DNS_SLOTS];
    uint8_t name[TOW_DNS_MAX_NAME];
} tow_dns_state;

/*
 * The workspace holds the key. The rest serves first to read a set, and then to check its
 * signature: a tow_dns_claim, the signature, a verifier and that verifier's own workspace.
 */
typedef struct {
    uint8_t digest[TOW_HASH_MAX_SIZE];
    union {
        tow_rsa_key rsa;
        tow_ecdsa_key ecdsa;
    } key;
    union {
        tow_rsa_claim rsa;
        tow_ecdsa_claim ecdsa;
    } of;
    uint16_t signature_size;
} tow_dns_claim;

/* The 8 words are for the key's other fields, and for alignment. */
#define TOW_DNS_CHECK_WORDS(verifier, words)                                                       \
    ((sizeof(tow_dns_claim) + sizeof(verifier)) / 4 + 8 + (words))
#define TOW_DNS_WITNESS_WORDS(bits) TOW_DNS_CHECK_WORDS(tow_rsa_witness, 2 * (((bits) + 31) / 32))
#define TOW_DNS_EXACT_WORDS(bits)                                                                  \
    TOW_DNS_CHECK_WORDS(tow_rsa_exact, ((bits) + 31) / 32 + TOW_RSA_WORK_WORDS(bits))
#define TOW_DNS_ECDSA_WORDS(bits)                                                                  \
    TOW_DNS_CHECK_WORDS(tow_ecdsa_check, (bits) / 8 + TOW_ECDSA_WORK_WORDS(bits))
#define TOW_DNS_MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
