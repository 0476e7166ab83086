/* RSA signatures in DNSSEC (RFC 3110, RFC 5702). */
#include "core/bytes.h"
#include "dns/dns_internal.h"

#define MIN_BITS 1024

static tow_status fill_claim(const tow_dns *dns, tow_dns_claim *claim) {
    const uint8_t *at = tow_dns_key(dns) + TOW_DNSKEY_KEY;
    size_t left = dns->state.key_size - TOW_DNSKEY_KEY - 1U;
    size_t e_size = *at++;
    if (e_size == 0 && left >= 2) {
        e_size = tow_load16_be(at);
        at += 2;
        left -= 2;
    }
    if (e_size >= left) {
        return TOW_ERR_DNS_FORMAT;
    }
    tow_rsa_key key = {at + e_size, left - e_size, at, e_size, MIN_BITS};
    tow_hash_id hash = (tow_hash_id)dns->set.hash;
    tow_rsa_claim rsa = {&claim->key.rsa,
                         hash,
                         claim->digest,
                         tow_hash_size(hash),
                         claim->signature_size > 0 ? tow_dns_signature(claim) : NULL,
                         claim->signature_size,
                         NULL};
    claim->key.rsa = key;
    claim->of.rsa = rsa;
    return TOW_PENDING;
}

/* Fills in the claim, and finds the check its room. */
static tow_status prepare(tow_dns *dns, size_t check_size, size_t *words_after) {
    tow_status status = fill_claim(dns, tow_dns_get_claim(dns));
    if (status != TOW_PENDING) {
        return status;
    }
    dns->set.check = tow_dns_place_check(dns, check_size, words_after);
    return dns->set.check != NULL ? TOW_PENDING : TOW_ERR_BUFFER;
}

static tow_status start_exact(tow_dns *dns) {
    size_t words = 0;
    tow_status status = prepare(dns, sizeof(tow_rsa_exact), &words);
    if (status != TOW_PENDING) {
        return status;
    }
    tow_rsa_exact *verifier = (tow_rsa_exact *)dns->set.check;
    return (dns->set.mode == TOW_RSA_UNAIDED ? tow_rsa_unaided_start : tow_rsa_propagated_start)(
        verifier, &tow_dns_get_claim(dns)->of.rsa, (uint32_t *)(verifier + 1), words);
}

static tow_status start_witness(tow_dns *dns) {
    size_t words = 0;
    tow_status status = prepare(dns, sizeof(tow_rsa_witness), &words);
    if (status != TOW_PENDING) {
        return status;
    }
    return (dns->set.mode == TOW_RSA_WITNESS ? tow_rsa_witness_start
                                             : tow_rsa_propagated_witness_start)(
        (tow_rsa_witness *)dns->set.check, &tow_dns_get_claim(dns)->of.rsa, dns->config->prime);
}

void tow_dns_use_rsa_exact(tow_dns_config *config) {
    config->start_rsa_exact = start_exact;
    config->rsa_modes |= 1U << TOW_RSA_UNAIDED | 1U << TOW_RSA_PROPAGATED;
}

void tow_dns_use_rsa_witness(tow_dns_config *config, const tow_prime *prime) {
    config->start_rsa_witness = start_witness;
    config->prime = prime;
    config->rsa_modes |= 1U << TOW_RSA_WITNESS | 1U << TOW_RSA_PROPAGATED_WITNESS;
}
