/* Each operation on a secret must leave the same stack behind, whatever the secret was. */
#include "support/check.h"
#include "support/flash_emulator.h"
#include "support/rsa_samples.h"
#include <tow/rsa_encrypt.h>

#define WORK_WORDS TOW_RSA_WORK_WORDS(SAMPLE_BITS)

static sample_claim sample;
static tow_prime prime;
static tow_random source;
static uint32_t seed;
static uint8_t message[16], record[TOW_PRIME_RECORD_SIZE], hint[2000], out[SAMPLE_SIZE];
static size_t hint_size;
static flash_emulator flash;
static tow_hash hash;
static tow_rsa_plaintext plaintext;

/* These are not locals, since the library's frames would save the registers that held them. */
static volatile int which;
static volatile uint32_t digests[2];
static tow_status (*volatile operation)(void);

__attribute__((noinline)) static void choose_secrets(void) {
    seed = 3 + (uint32_t)which;
    seeded_bytes(&seed, message, sizeof message);
    sample_prime_init(&prime, which);
    tow_prime_export(record, &prime);
    flash_emulator_init(&flash, 16, 4, 1);
    tow_prime_store(&flash.storage, &prime);
}

__attribute__((noinline)) static void run_once(void) {
    choose_secrets();
    test_stack_clear();
    tow_status status = operation();
    uint32_t digest = test_stack_digest();
    digests[which] = digest;
    CHECK(status == TOW_OK);
}

static int leaves_nothing(tow_status (*tried)(void)) {
    operation = tried;
    which = 0;
    run_once();
    which = 1;
    run_once();
    return digests[0] == digests[1];
}

static tow_status verify(void) {
    static tow_rsa_witness verifier;
    tow_rsa_witness_start(&verifier, &sample.claim, &prime);
    tow_task_feed(&verifier.task, hint, hint_size);
    return tow_task_finish(&verifier.task);
}

static tow_status complete(void) {
    static tow_rsa_completion completion;
    static const tow_rsa_partial partial = {&sample.key, sample.signature, SAMPLE_SIZE};
    tow_rsa_complete_start(&completion, out, sizeof out, &partial, &prime);
    tow_task_feed(&completion.task, hint, hint_size);
    return tow_task_finish(&completion.task);
}

/* A whole search would take the simulators too long. */
static tow_status draw_a_while(void) {
    static tow_prime_search search;
    tow_prime_draw_start(&search, &prime, &source);
    for (int i = 0; i < 20; i++) {
        tow_task_step(&search.task);
    }
    tow_status status = tow_task_step(&search.task);
    tow_task_cancel(&search.task);
    return status == TOW_PENDING ? TOW_OK : TOW_ERR_STATE;
}

static tow_status export_prime(void) {
    return tow_prime_export(record, &prime);
}

static tow_status import_prime(void) {
    return tow_prime_import(&prime, record);
}

static tow_status store_prime(void) {
    return tow_prime_store(&flash.storage, &prime);
}

static tow_status load_prime(void) {
    return tow_prime_load(&prime, &flash.storage);
}

static tow_status encrypt_message(void) {
    static tow_rsa_encryptor encryptor;
    static uint32_t work[WORK_WORDS];
    tow_rsa_encrypt_start(&encryptor, out, sizeof out, &plaintext, work, WORK_WORDS);
    return tow_task_finish(&encryptor.task);
}

static void test_encryption(void) {
    static tow_sha256 sha256;
    static tow_sha512 sha384;
    plaintext = (tow_rsa_plaintext){&sample.key, message, sizeof message, &source, NULL, NULL, 0};
    CHECK(leaves_nothing(encrypt_message));
    plaintext.oaep = &hash;
    hash = tow_sha256_engine(&sha256);
    CHECK(leaves_nothing(encrypt_message));
    hash = tow_sha384_engine(&sha384);
    CHECK(leaves_nothing(encrypt_message));
    /* 65537 has arithmetic of its own. */
    sample.e[0] = sample.e[2] = 1;
    plaintext.oaep = NULL;
    CHECK(leaves_nothing(encrypt_message));
}

void run_tests(void) {
    sample_claim_init(&sample);
    source = seeded_random(&seed);
    hint_size = hex_decode(hint, sample_witness);
    CHECK(leaves_nothing(verify));
    hint_size = hex_decode(hint, sample_completion);
    CHECK(leaves_nothing(complete));
    CHECK(leaves_nothing(draw_a_while));
    CHECK(leaves_nothing(export_prime));
    CHECK(leaves_nothing(import_prime));
    CHECK(leaves_nothing(store_prime));
    CHECK(leaves_nothing(load_prime));
    test_encryption();
}
