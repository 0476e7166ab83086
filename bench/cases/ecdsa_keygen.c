/* Makes a P-256 key pair, the health check of the entropy included. */
#include "bench.h"
#include "inputs.h"
#include <tow/p256.h>

static int fill(void *context, uint8_t *out, size_t size) {
    const uint8_t **next = context;
    memcpy(out, *next, size);
    *next += size;
    return 0;
}

int bench_setup(void) {
    return 1;
}

int bench_run(void) {
    uint8_t private_key[TOW_P256_PRIVATE_SIZE];
    uint8_t public_key[TOW_P256_PUBLIC_SIZE];
    const uint8_t *next = input_entropy;
    tow_random random = {(void *)&next, fill};
    tow_p256_keygen keygen;
    tow_p256_keygen_start(&keygen, private_key, public_key, &random);
    return bench_finish(&keygen.task) && memcmp(public_key, input_key, sizeof public_key) == 0;
}
