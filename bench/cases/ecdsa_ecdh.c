/* ECDH on P-256, checking the peer's point included. */
#include "bench.h"
#include "inputs.h"
#include <tow/p256.h>

int bench_setup(void) {
    return 1;
}

int bench_run(void) {
    uint8_t shared[TOW_P256_SHARED_SIZE];
    uint32_t work[TOW_P256_ECDH_WORK_WORDS];
    tow_p256_ecdh ecdh;
    tow_p256_ecdh_start(&ecdh, shared, input_private, input_peer, sizeof input_peer, work,
                        TOW_P256_ECDH_WORK_WORDS);
    return bench_finish(&ecdh.task) && memcmp(shared, input_shared, sizeof shared) == 0;
}
