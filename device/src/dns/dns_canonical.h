/* The canonical form and order of records' data (RFC 4034 section 6, RFC 6840 section 5.1). */
#ifndef TOW_DNS_CANONICAL_H
#define TOW_DNS_CANONICAL_H

#include <tow/dns.h>

/* Writes `size` bytes of the record's data from `offset` on, in canonical form. */
void tow_dns_canonical_data(uint8_t *out, const tow_dns_record *record, size_t offset, size_t size);

/* Orders two records of one type. */
int tow_dns_canonical_order(const tow_dns_record *a, const tow_dns_record *b);

#endif
