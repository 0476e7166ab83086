/* wolfSSL's single-precision verifier, its fastest way in. It does not check the key's point. */
#include "bench.h"
#include "inputs.h"
#include <wolfssl/wolfcrypt/settings.h>
#include <wolfssl/wolfcrypt/sp.h>

enum { SIZE = sizeof input_digest };

int bench_setup(void) {
    return 1;
}

int bench_run(void) {
    mp_int x;
    mp_int y;
    mp_int z;
    mp_int r;
    mp_int s;
    int verified = 0;
    return mp_init_multi(&x, &y, &z, &r, &s, NULL) == MP_OKAY && mp_set(&z, 1) == MP_OKAY &&
           mp_read_unsigned_bin(&x, input_key, SIZE) == MP_OKAY &&
           mp_read_unsigned_bin(&y, input_key + SIZE, SIZE) == MP_OKAY &&
           mp_read_unsigned_bin(&r, input_signature, SIZE) == MP_OKAY &&
           mp_read_unsigned_bin(&s, input_signature + SIZE, SIZE) == MP_OKAY &&
           sp_ecc_verify_256(input_digest, SIZE, &x, &y, &z, &r, &s, &verified, NULL) == MP_OKAY &&
           verified == 1;
}
