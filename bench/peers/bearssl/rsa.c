/* BearSSL's i15 code, which is its choice for small cores. */
#include "bench.h"
#include "inputs.h"
#include <bearssl_rsa.h>
#include <string.h>

int bench_setup(void) {
    return 1;
}

int bench_run(void) {
    br_rsa_public_key key = {(uint8_t *)input_n, sizeof input_n, (uint8_t *)input_e,
                             sizeof input_e};
    uint8_t digest[sizeof input_digest];
    return br_rsa_i15_pkcs1_vrfy(input_signature, sizeof input_signature, BR_HASH_OID_SHA256,
                                 sizeof digest, &key, digest) == 1 &&
           memcmp(digest, input_digest, sizeof digest) == 0;
}
