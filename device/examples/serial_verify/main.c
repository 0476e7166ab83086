/*
 * Verifies an RSA-2048 signature with a witness fetched over the serial line, then a damaged copy.
 * `towrope relay` carries the requests to a gateway, and prints the verdicts.
 */
#include "board.h"
#include "signed_message.h" /* message and signature, made by the build */
#include "signer_key.h"     /* from `towrope export` */
#include <tow/rsa_assisted.h>
#include <tow/slip.h>

static const tow_serial serial = {NULL, board_write, board_read};
static const tow_clock board_clock = {NULL, board_now_ms};
static const tow_random entropy = {NULL, board_random};

static uint8_t buffer[TOW_COAP_BUFFER_SIZE(64)];
static tow_slip slip;
static tow_transport line;
static tow_coap coap;
static tow_helpers helpers;
static tow_prime prime;

/* A frame that opens with a newline is text, which the relay prints. */
static void report(tow_status status) {
    char text[] = "\nerror -00";
    if (status == TOW_OK) {
        line.send(line.context, (const uint8_t *)"\nverified", sizeof "\nverified" - 1);
        return;
    }
    text[8] = (char)('0' - status / 10);
    text[9] = (char)('0' - status % 10);
    line.send(line.context, (const uint8_t *)text, sizeof text - 1);
}

static tow_status set_up(void) {
    tow_status status = tow_coap_init(&coap, buffer, sizeof buffer, &board_clock, &entropy);
    if (status == TOW_OK) {
        status = tow_helpers_init(&helpers, &coap, &line, 1);
    }
    /* This takes a while: a product would draw once, and use tow_prime_store and _load. */
    return status == TOW_OK ? tow_prime_draw(&prime, &entropy) : status;
}

/* Not inlined, so that its state is off the stack before the verifier's goes on. */
__attribute__((noinline)) static void hash_message(uint8_t digest[32]) {
    tow_sha256 hash;
    tow_sha256_start(&hash);
    tow_sha256_update(&hash, message, sizeof message);
    tow_sha256_finish(&hash, digest);
}

static tow_status verify(void) {
    uint8_t digest[32];
    hash_message(digest);
    const tow_rsa_claim claim = {.key = &signer_key,
                                 .hash = TOW_SHA256,
                                 .digest = digest,
                                 .digest_size = sizeof digest,
                                 .signature = signature,
                                 .signature_size = sizeof signature};
    const tow_rsa_options options = {
        .modes = TOW_RSA_ONLY(TOW_RSA_WITNESS), .helpers = &helpers, .prime = &prime};
    return tow_rsa_verify_witnessed(NULL, &claim, &options);
}

int main(void) {
    board_init();
    line = tow_slip_transport(&slip, &serial, &board_clock);
    tow_status status = set_up();
    if (status == TOW_OK) {
        report(verify());
        signature[sizeof signature - 1] ^= 1;
        status = verify();
    }
    report(status);
    return 0;
}
