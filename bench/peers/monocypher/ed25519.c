/* Monocypher's Ed25519, whose signature must be the one that Go made. */
#include "bench.h"
#include "inputs.h"
#include <monocypher-ed25519.h>

int bench_setup(void) {
    return 1;
}

int bench_run(void) {
    uint8_t signature[sizeof input_signature];
    crypto_ed25519_sign(signature, input_key, input_message, sizeof input_message);
    return memcmp(signature, input_signature, sizeof signature) == 0;
}
