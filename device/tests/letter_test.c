/* One letter's way through the inbox, on every core. host/inbox_test.c has the many other cases. */
#include "support/check.h"
#include "support/flash_emulator.h"
#include "support/hex.h"
#include "support/scripted_gateway.h"
#include <tow/inbox.h>

/* From `towrope command --expires 1h DEVICE open`. Its number needs more than 32 bits. */
#define DEVICE "EYCHY15M-7QWESQMJ-FMS3ZXPN-QA3ZDWTZ-Z72S061K-ZY7VXCPE-EED5QZR7"
#define SERVER "ZCRNQA6K-9BGG8TP6-NJKRM9J3-S7D681W4-HHZNJ5EJ-RMK4F7SH-DCMYAMW4"
#define SEQUENCE UINT64_C(1798194461786)
#define NEXT_QUERY "from=1798194461787"
#define EXPIRES UINT32_C(1798198061)
static const char letter_hex[] TOW_FLASH =
    "01050004012e3f013e9158ef933577dc5bb466d63df863ba9765780314f66a29730b762dcd4acaf5aad3a24a3cb0"
    "e67f64aa4d2e15c0fa40c51717a2324cc38b356f5c1ad284581ea4012603182a3a0001000048000001a2acbdfc5a"
    "3a000100011a6b2e532da0446f70656e58406c41c915f31dcb5bc5cac25530c5b1d4bcdf7b3ae3e468bc0eccaf7d"
    "3c9effe69accef130221f661d917c77588e10ae1f8fbd3b10be4bf2f6124a7b053e51599";

static uint8_t letter[sizeof letter_hex / 2];
static uint8_t device[TOW_IDENTITY_SIZE], server[TOW_IDENTITY_SIZE];
static flash_emulator flash;
static scripted_gateway gateway;
static tow_inbox_config config;
static tow_inbox inbox;

static void start_device(uint32_t now) {
    static uint8_t ledger[TOW_INBOX_LEDGER_SIZE(0)], buffer[TOW_INBOX_BUFFER_SIZE(4)];
    static uint32_t work[TOW_ECDSA_WORK_WORDS(256)];
    static const tow_ecdsa_options verifying = {TOW_ECDSA_AUTO, NULL, work,
                                                TOW_ECDSA_WORK_WORDS(256)};
    flash_emulator_init(&flash, 64, 4, 1);
    script_init(&gateway);
    config = (tow_inbox_config){.coap = &gateway.coap,
                                .gateway = &gateway.transport,
                                .verifying = &verifying,
                                .identity = device,
                                .server = server,
                                .storage = &flash.storage,
                                .ledger = ledger,
                                .buffer = buffer,
                                .ledger_size = sizeof ledger,
                                .buffer_size = sizeof buffer};
    CHECK(tow_inbox_open(&inbox, &config, NULL) == TOW_ERR_STORAGE_DAMAGED);
    CHECK(tow_inbox_create(&config) == TOW_OK && tow_inbox_open(&inbox, &config, NULL) == TOW_OK);
    tow_inbox_set_time(&inbox, now);
}

static tow_status fetch(size_t size) {
    script_add(&gateway, CHANGED, letter, size);
    tow_inbox_fetch_start(&inbox);
    tow_status status = tow_task_finish(&inbox.task);
    CHECK((tow_inbox_letter(&inbox) != NULL) == (status == TOW_OK));
    return status;
}

static tow_status fetch_altered(size_t at) {
    letter[at] ^= 1;
    tow_status status = fetch(sizeof letter);
    letter[at] ^= 1;
    return status;
}

static int last_request_has(const char *text) {
    int found = 0;
    for (size_t at = 0; at + strlen(text) <= gateway.request_size; at++) {
        found |= memcmp(gateway.request + at, text, strlen(text)) == 0;
    }
    return found;
}

static void test_only_the_whole_letter_counts(void) {
    start_device(EXPIRES - 1);
    for (size_t size = 0; size < sizeof letter; size++) {
        CHECK(fetch(size) == TOW_ERR_LETTER_FORMAT);
    }
    CHECK(fetch_altered(0) == TOW_ERR_LETTER_FORMAT);
    CHECK(fetch_altered(10) == TOW_ERR_SENDER);                    /* the key */
    CHECK(fetch_altered(sizeof letter - 67) == TOW_ERR_SIGNATURE); /* the payload */
}

static void test_a_command_runs_once(void) {
    start_device(EXPIRES - 1);
    CHECK(fetch(sizeof letter) == TOW_OK);
    const tow_letter *got = tow_inbox_letter(&inbox);
    CHECK(got != NULL && got->sequence == SEQUENCE && got->time == EXPIRES);
    CHECK(got != NULL && got->payload.size == 4 && memcmp(got->payload.data, "open", 4) == 0);
    CHECK(tow_inbox_open(&inbox, &config, NULL) == TOW_OK);
    CHECK(fetch(sizeof letter) == TOW_ERR_REPLAY);
    CHECK(last_request_has(NEXT_QUERY));
}

static void test_an_expired_command_is_spent(void) {
    start_device(EXPIRES);
    CHECK(fetch(sizeof letter) == TOW_ERR_EXPIRED);
    tow_inbox_set_time(&inbox, EXPIRES - 1);
    CHECK(fetch(sizeof letter) == TOW_ERR_REPLAY);
}

void run_tests(void) {
    hex_decode(letter, letter_hex);
    CHECK(tow_identity_parse(device, DEVICE) == TOW_OK);
    CHECK(tow_identity_parse(server, SERVER) == TOW_OK);
    test_only_the_whole_letter_counts();
    test_a_command_runs_once();
    test_an_expired_command_is_spent();
}
