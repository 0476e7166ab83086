/* wolfSSL's bare public operation, its fastest way in, and a check of the whole padding. */
#include "bench.h"
#include "inputs.h"
#include <string.h>
#include <wolfssl/wolfcrypt/settings.h>
#include <wolfssl/wolfcrypt/sp.h>

#if RSA_BITS == 4096
#define rsa_public sp_RsaPublic_4096
#else
#define rsa_public sp_RsaPublic_2048
#endif

static const uint8_t sha256_info[] = {0x00, 0x30, 0x31, 0x30, 0x0D, 0x06, 0x09, 0x60, 0x86, 0x48,
                                      0x01, 0x65, 0x03, 0x04, 0x02, 0x01, 0x05, 0x00, 0x04, 0x20};

static int is_padded_digest(const uint8_t *encoded) {
    const uint8_t *digest = encoded + sizeof input_n - sizeof input_digest;
    const uint8_t *info = digest - sizeof sha256_info;
    const uint8_t *filler = encoded + 2;
    while (filler < info && *filler == 0xFF) {
        filler++;
    }
    return encoded[0] == 0 && encoded[1] == 1 && filler == info &&
           memcmp(info, sha256_info, sizeof sha256_info) == 0 &&
           memcmp(digest, input_digest, sizeof input_digest) == 0;
}

int bench_setup(void) {
    return 1;
}

int bench_run(void) {
    mp_int n;
    mp_int e;
    uint8_t encoded[sizeof input_n];
    word32 size = sizeof encoded;
    return mp_init(&n) == MP_OKAY && mp_init(&e) == MP_OKAY &&
           mp_read_unsigned_bin(&n, input_n, sizeof input_n) == MP_OKAY &&
           mp_read_unsigned_bin(&e, input_e, sizeof input_e) == MP_OKAY &&
           rsa_public(input_signature, sizeof input_signature, &e, &n, encoded, &size) == MP_OKAY &&
           is_padded_digest(encoded);
}
