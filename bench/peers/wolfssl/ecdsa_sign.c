/* wolfSSL's single-precision signer, its fastest way in. It is handed its nonce for free. */
#include "bench.h"
#include "inputs.h"
#include <string.h>
#include <wolfssl/wolfcrypt/settings.h>
#include <wolfssl/wolfcrypt/sp.h>

enum { SIZE = sizeof input_private };

/* Only a signer without a nonce calls it. */
int wc_RNG_GenerateBlock(WC_RNG *rng, byte *output, word32 sz) {
    (void)rng;
    memset(output, 0, sz);
    return -1;
}

static int equals(const mp_int *number, const uint8_t *expected) {
    uint8_t bytes[SIZE];
    return mp_to_unsigned_bin_len(number, bytes, SIZE) == MP_OKAY &&
           memcmp(bytes, expected, SIZE) == 0;
}

int bench_setup(void) {
    return 1;
}

int bench_run(void) {
    mp_int key;
    mp_int nonce;
    mp_int r;
    mp_int s;
    return mp_init_multi(&key, &nonce, &r, &s, NULL, NULL) == MP_OKAY &&
           mp_read_unsigned_bin(&key, input_private, SIZE) == MP_OKAY &&
           mp_read_unsigned_bin(&nonce, input_nonce, SIZE) == MP_OKAY &&
           sp_ecc_sign_256(input_digest, SIZE, NULL, &key, &r, &s, &nonce, NULL) == MP_OKAY &&
           equals(&r, input_signature) && equals(&s, input_signature + SIZE);
}
