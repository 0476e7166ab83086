/*
 * Asks an untrusted gateway over CoAP (RFC 9953), and validates its proof as it arrives. If a hint
 * fails and the config has unaided modes, it asks once more, for a proof without hints.
 *
 * The task's results are those of tow/dns.h and tow/coap.h. The CoAP client's deadline runs while
 * signatures are checked, so allow for them on a slow core.
 */
#ifndef TOW_DNS_RESOLVER_H
#define TOW_DNS_RESOLVER_H

#include <tow/coap.h>
#include <tow/dns.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    tow_coap *coap;
    const tow_transport *transport;
    uint8_t *query; /* scratch space: see TOW_DNS_QUERY_SIZE */
    size_t query_size;
} tow_dns_gateway;

typedef struct {
    tow_task task;
    tow_dns dns;     /* read its verdict and records once the task has ended */
    tow_status help; /* why the hints failed; TOW_OK if they did not */
    /* Private. */
    const tow_dns_gateway *gateway;
    tow_coap_request request;
    tow_piece query, unread;
    uint8_t received;
} tow_dns_resolver;

tow_status tow_dns_resolve_start(tow_dns_resolver *resolver, const tow_dns_config *config,
                                 const tow_dns_question *question, const tow_dns_gateway *gateway);

/* The same in one blocking call. */
tow_status tow_dns_resolve(tow_dns_resolver *resolver, const tow_dns_config *config,
                           const tow_dns_question *question, const tow_dns_gateway *gateway);

#ifdef __cplusplus
}
#endif
#endif
