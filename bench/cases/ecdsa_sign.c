/* Signs a SHA-256 digest on P-256, deriving the nonce included. */
#include "bench.h"
#include "inputs.h"
#include <tow/p256.h>

int bench_setup(void) {
    return 1;
}

int bench_run(void) {
    uint8_t signature[TOW_P256_SIGNATURE_SIZE];
    tow_sha256 state;
    tow_hash hash = tow_sha256_engine(&state);
    tow_p256_signer signer;
    tow_p256_sign_digest_start(&signer, signature, input_private, &hash, input_digest,
                               sizeof input_digest);
    return bench_finish(&signer.task) && memcmp(signature, input_signature, sizeof signature) == 0;
}
