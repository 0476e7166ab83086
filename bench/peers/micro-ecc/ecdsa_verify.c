/* micro-ecc's verifier. It does not check the key's point. */
#include "bench.h"
#include "inputs.h"
#include <uECC.h>

int bench_setup(void) {
    return 1;
}

int bench_run(void) {
    return uECC_verify(input_key, input_digest, sizeof input_digest, input_signature,
                       uECC_secp256r1());
}
