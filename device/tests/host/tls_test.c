/* The bound on waiting, and what is left to the TLS stack, against scripted helpers. */
#include "host/fake_server.h"
#include "host/rsa_assisted_vector.h"
#include "support/check.h"
#include <string.h>
#include <tow/tls.h>

enum { SIZE = sizeof signature, HELPERS = 3, WAIT_MS = 3000, USUAL_DEADLINE_MS = 93000 };

static uint32_t seed = 7;
static tow_random entropy;
static const uint8_t exponent[] = {9};
static tow_rsa_key key;
static tow_rsa_claim claim;
static tow_prime prime;
static uint32_t work[TOW_TLS_WORK_WORDS(2048)];
static uint8_t buffer[TOW_COAP_BUFFER_SIZE(128)];
static fake_server servers[HELPERS];
static tow_transport transports[HELPERS];
static tow_coap coap;
static tow_helpers helpers;
static tow_tls tls;
static tow_tls_report last;

static void keep(void *context, const tow_tls_report *report) {
    *(tow_tls_report *)context = *report;
}

static void set_up(fake_conduct conduct) {
    for (int i = 0; i < HELPERS; i++) {
        transports[i] = fake_server_init(&servers[i], conduct, combined_hint, sizeof combined_hint);
    }
    CHECK(tow_coap_init(&coap, buffer, sizeof buffer, &fake_clock, &entropy) == TOW_OK);
    CHECK(tow_helpers_init(&helpers, &coap, transports, HELPERS) == TOW_OK);
    key = (tow_rsa_key){modulus, sizeof modulus, exponent, sizeof exponent, 1024};
    claim = (tow_rsa_claim){&key, TOW_SHA256, digest, sizeof digest, signature, SIZE, NULL};
    tls = (tow_tls){.work = work,
                    .work_words = sizeof work / sizeof *work,
                    .prime = &prime,
                    .helpers = &helpers,
                    .wait_ms = WAIT_MS,
                    .propagate = 1,
                    .report = keep,
                    .report_context = &last};
}

static int verifies(tow_tls_source source, tow_rsa_mode mode) {
    return tow_tls_verify_rsa(&tls, &claim) == TOW_OK && last.source == source && last.mode == mode;
}

static void test_one_bound_for_a_handshake(fake_conduct conduct) {
    set_up(conduct);
    helpers.rest_ms = 0;
    const uint32_t before = fake_now;
    for (int i = 0; i < 5; i++) {
        CHECK(verifies(TOW_TLS_UNAIDED, TOW_RSA_UNAIDED) && last.help == TOW_ERR_TIMEOUT);
    }
    uint8_t ciphertext[SIZE], premaster[TOW_TLS_PREMASTER_SIZE] = {3, 3};
    CHECK(tow_tls_encrypt(&tls, ciphertext, SIZE, &key, premaster, &entropy) == TOW_OK);
    CHECK(fake_now - before == WAIT_MS && coap.timing.deadline_ms == USUAL_DEADLINE_MS);

    servers[0].conduct = HONEST;
    CHECK(verifies(TOW_TLS_UNAIDED, TOW_RSA_UNAIDED));
    tow_tls_begin(&tls);
    CHECK(verifies(TOW_TLS_HELPER, TOW_RSA_PROPAGATED_WITNESS) && last.help == TOW_OK);
}

static void test_silent_helpers_leave_time_for_the_last(void) {
    set_up(SILENT);
    servers[HELPERS - 1].conduct = HONEST;
    CHECK(verifies(TOW_TLS_HELPER, TOW_RSA_PROPAGATED_WITNESS));
}

static void test_without_a_prime(void) {
    set_up(HONEST);
    tls.prime = NULL;
    tls.propagate = 0;
    CHECK(verifies(TOW_TLS_UNAIDED, TOW_RSA_UNAIDED) && last.help == TOW_OK);
    /* Nothing could check a helper's ciphertext, so none is asked for. */
    uint8_t ciphertext[SIZE], premaster[TOW_TLS_PREMASTER_SIZE] = {3, 3};
    CHECK(tow_tls_encrypt(&tls, ciphertext, SIZE, &key, premaster, &entropy) == TOW_OK);
    CHECK(last.source == TOW_TLS_UNAIDED && servers[0].messages == 0);
}

static void test_opening_ignores_a_propagated_hint(void) {
    set_up(HONEST);
    uint8_t block[SIZE];
    memcpy(block, signature, SIZE);
    CHECK(tow_tls_open_rsa(&tls, block, &key, block, SIZE) == TOW_OK);
    CHECK(last.source == TOW_TLS_UNAIDED && last.help == TOW_ERR_HINT_KIND);
    CHECK(block[1] == 1 && memcmp(block + SIZE - sizeof digest, digest, sizeof digest) == 0);
}

static int declines(void) {
    const tow_status status = tow_tls_verify_rsa(&tls, &claim);
    return status == TOW_TLS_DECLINED && last.source == TOW_TLS_STOCK && servers[0].messages == 0;
}

static void test_declining(void) {
    set_up(HONEST);
    key.min_bits = 0;
    CHECK(declines());
    set_up(HONEST);
    claim.hash = TOW_SHA1;
    CHECK(declines());
    set_up(HONEST);
    tls.work_words = TOW_TLS_WORK_WORDS(1024) - 1;
    CHECK(declines());
}

void run_tests(void) {
    entropy = seeded_random(&seed);
    CHECK(tow_prime_draw(&prime, &entropy) == TOW_OK);
    test_one_bound_for_a_handshake(SILENT);
    test_one_bound_for_a_handshake(ONLY_ACKNOWLEDGES);
    test_silent_helpers_leave_time_for_the_last();
    test_without_a_prime();
    test_opening_ignores_a_propagated_hint();
    test_declining();
}
