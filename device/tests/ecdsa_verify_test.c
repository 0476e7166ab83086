/* Verification on each core, and its refusals of misuse. tests/curve has the many cases. */
#include "ecdsa/ecdsa_internal.h"
#include "support/check.h"
#include "support/hex.h"

#define WORK_WORDS TOW_ECDSA_WORK_WORDS(256)

/* RFC 6979 A.2.5: the key, compressed, and its signature of "sample" with SHA-256. */
static const char key_hex[] TOW_FLASH =
    "0360fed4ba255a9d31c961eb74c6356d68c049b8923b61fa6ce669622e60f29fb6";
static const char der_hex[] TOW_FLASH =
    "3046022100efd48b2aacb6a8fd1140dd9cd45e81d69d2c877b56aaf991c34d0ea84eaf3716"
    "022100f7cb1c942d657c41d436c7a1b6e29f65f3e900dbb9aff4064dc4ab2f843acda8";
static const uint8_t sample[] = {'s', 'a', 'm', 'p', 'l', 'e'};

static uint8_t point[33], der[72], signature[64], digest[TOW_HASH_MAX_SIZE];
static uint32_t work[WORK_WORDS];
static tow_ecdsa_key key = {TOW_P256, point, sizeof point};
static tow_ecdsa_claim claim;
static tow_ecdsa_check check;

static void claim_sample(const tow_hash *hash) {
    tow_ecdsa_claim_message(&claim, &key, signature, sizeof signature, sample, sizeof sample, hash,
                            digest);
}

static void test_der(void) {
    size_t size = 0;
    hex_decode(der, der_hex);
    CHECK(tow_ecdsa_signature_from_der(signature, TOW_P256, der, sizeof der) == TOW_OK);
    memset(der, 0, sizeof der);
    CHECK(tow_ecdsa_signature_to_der(der, 71, &size, TOW_P256, signature) == TOW_ERR_BUFFER);
    CHECK(is_wiped(der, sizeof der) && size == 0);
    CHECK(tow_ecdsa_signature_to_der(der, sizeof der, &size, TOW_P256, signature) == TOW_OK);
    CHECK(size == sizeof der && hex_matches(der, der_hex));
    CHECK(tow_ecdsa_signature_from_der(signature, (tow_curve_id)3, der, size) == TOW_ERR_KEY_CURVE);
}

static void test_message(void) {
    tow_sha256 state;
    tow_hash hash = tow_sha256_engine(&state);
    hex_decode(point, key_hex);
    claim_sample(NULL);
    CHECK(tow_p256_unaided_start(&check, &claim, work, WORK_WORDS) == TOW_ERR_HASH);
    claim_sample(&hash);
    tow_p256_unaided_start(&check, &claim, work, WORK_WORDS);
    CHECK(tow_task_finish(&check.task) == TOW_OK);
}

static void test_misuse(tow_ecdsa_start_function *start, size_t words) {
    CHECK(start(&check, &claim, work, words) == TOW_PENDING);
    CHECK(start(&check, &claim, work, words - 1) == TOW_ERR_BUFFER);
    CHECK(tow_task_finish(&check.task) == TOW_ERR_BUFFER);
    CHECK(start(&check, NULL, work, words) == TOW_ERR_ARGUMENT);
    key.curve = TOW_P384;
    CHECK(start(&check, &claim, work, words) == TOW_ERR_KEY_CURVE);
    key.curve = TOW_P256;
}

/* A sum that ends as (0, 0, 0) meets x = r z^2 for every r. Here its additions are taken away. */
static void test_infinite_sum(void) {
    tow_p256_unaided_start(&check, &claim, work, WORK_WORDS);
    while (check.stage != TOW_LADDER_SUM && tow_task_step(&check.task) == TOW_PENDING) {
    }
    check.position = 0;
    check.terms[0].position = check.terms[1].position = -1;
    CHECK(tow_task_finish(&check.task) == TOW_ERR_SIGNATURE);
}

/* No key that passes its check gets this far: (0, 0) has order 2 on another curve. */
static void test_table_of_a_small_order(void) {
    memset(work, 0, sizeof work);
    CHECK(!tow_multiples_step(&tow_field_p256, work, 4, work + 8 * TOW_P256_WORDS, 0));
}

void run_tests(void) {
    test_der();
    test_message();
    test_misuse(tow_p256_unaided_start, TOW_ECDSA_UNAIDED_WORK_WORDS(256));
    test_misuse(tow_p256_short_start, TOW_ECDSA_SHORT_WORK_WORDS(256));
    test_misuse(tow_p256_slopes_start, TOW_ECDSA_SLOPES_WORK_WORDS(256));
    CHECK(tow_ecdsa_start(&check, &claim, (tow_ecdsa_mode)1, work, WORK_WORDS) == TOW_ERR_MODE);
    test_infinite_sum();
    test_table_of_a_small_order();
}
