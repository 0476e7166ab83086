/* The hook that encrypts the premaster secret. */
#include "bearssl_internal.h"
#include <string.h>

/* BearSSL has just drawn the padding, and to draw it again would cost some forty hashes. */
typedef struct {
    const uint8_t *next, *end;
    br_hmac_drbg_context *generator;
} padding_source;

static int draw(void *context, uint8_t *out, size_t size) {
    padding_source *source = context;
    if (size > (size_t)(source->end - source->next)) {
        br_hmac_drbg_generate(source->generator, out, size);
    } else {
        memcpy(out, source->next, size);
        source->next += size;
    }
    return 0;
}

/* `block` is 00 02 <random bytes> 00 <the secret>. */
static uint32_t encrypt(unsigned char *block, size_t size, const br_rsa_public_key *public_key) {
    tow_bearssl *port = (tow_bearssl *)PORT_OF(block, client.eng.pad);
    const tow_rsa_key key = rsa_key_of(public_key);
    padding_source source = {block + 2, block + size - TOW_TLS_PREMASTER_SIZE - 1,
                             &port->client.eng.rng};
    const tow_random random = {&source, draw};
    uint8_t premaster[TOW_TLS_PREMASTER_SIZE];
    memcpy(premaster, block + size - sizeof premaster, sizeof premaster);
    const tow_status status = tow_tls_encrypt(port->tls, block, size, &key, premaster, &random);
    tow_wipe(premaster, sizeof premaster);
    if (status == TOW_TLS_DECLINED) {
        return port->stock_encrypt(block, size, public_key);
    }
    return status == TOW_OK;
}

void tow_bearssl_use_key_transport(tow_bearssl *port) {
    if (port->client.irsapub != NULL && port->client.irsapub != encrypt) {
        port->stock_encrypt = port->client.irsapub;
        br_ssl_client_set_rsapub(&port->client, encrypt);
    }
}
