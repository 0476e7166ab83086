/* What to ask next and what a response means: blocks and Echo. Delivery is in coap_client.c. */
#ifndef TOW_COAP_TRANSFER_H
#define TOW_COAP_TRANSFER_H

#include "coap/coap_message.h"

/* Returns TOW_PENDING or an error. */
tow_status tow_coap_transfer_begin(tow_coap *coap);

/*
 * Writes the current message to the buffer and returns its size, or 0 if it cannot fit. The bytes
 * are the same until a response is taken, so no copy is kept for retransmission.
 */
size_t tow_coap_transfer_write(tow_coap *coap);

/* Whether the message that was written last is all there is, and awaits no answer. */
int tow_coap_transfer_is_unconfirmed(const tow_coap *coap);

/* Returns the exchange's result, or TOW_PENDING if it needs another message. */
tow_status tow_coap_transfer_take(tow_coap *coap, const tow_coap_message *response);

#endif
