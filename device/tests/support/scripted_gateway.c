#include "support/scripted_gateway.h"
#include "support/check.h"
#include <string.h>

enum { HEADER_AND_TOKEN = 8, ACKNOWLEDGEMENT = 0x64 };

static uint32_t now_ms(void *context) {
    return ((scripted_gateway *)context)->now_ms;
}

static int take_request(void *context, const uint8_t *datagram, size_t size) {
    scripted_gateway *gateway = context;
    memcpy(gateway->request, datagram, size);
    gateway->request_size = size;
    gateway->requests++;
    return 0;
}

static int answer(void *context, uint8_t *out, size_t capacity, size_t *size, uint32_t wait_ms) {
    scripted_gateway *gateway = context;
    (void)capacity;
    memcpy(out, gateway->request, HEADER_AND_TOKEN);
    out[0] = ACKNOWLEDGEMENT;
    out[1] = gateway->otherwise;
    *size = HEADER_AND_TOKEN;
    if (gateway->answered < gateway->queued) {
        unsigned next = gateway->answered++ % SCRIPT_LENGTH;
        out[1] = gateway->queue[next].code;
        out[*size] = 0xFF;
        memcpy(out + *size + 1, gateway->queue[next].body, gateway->queue[next].size);
        *size += gateway->queue[next].size + (gateway->queue[next].size > 0);
    }
    if (out[1] == NO_ANSWER) {
        gateway->now_ms += wait_ms;
        *size = 0;
    }
    return 0;
}

void script_init(scripted_gateway *gateway) {
    memset(gateway, 0, sizeof *gateway);
    gateway->seed = 7;
    gateway->otherwise = NOT_FOUND;
    gateway->random = seeded_random(&gateway->seed);
    gateway->clock = (tow_clock){gateway, now_ms};
    gateway->transport = (tow_transport){gateway, take_request, answer};
    tow_coap_init(&gateway->coap, gateway->buffer, sizeof gateway->buffer, &gateway->clock,
                  &gateway->random);
    gateway->coap.timing.retransmissions = 0;
}

void script_add(scripted_gateway *gateway, uint8_t code, const uint8_t *body, size_t size) {
    unsigned next = gateway->queued++ % SCRIPT_LENGTH;
    gateway->queue[next].code = code;
    gateway->queue[next].size = size;
    if (size > 0) {
        memcpy(gateway->queue[next].body, body, size);
    }
}
