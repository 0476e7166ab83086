/* The hook that encrypts the premaster secret. */
#include "bearssl_internal.h"
#include <string.h>

static int draw(void *generator, uint8_t *out, size_t size) {
    br_hmac_drbg_generate(generator, out, size);
    return 0;
}

/* `block` ends in the secret. libtow pads that afresh, since it trusts no other padding. */
static uint32_t encrypt(unsigned char *block, size_t size, const br_rsa_public_key *public_key) {
    tow_bearssl *port = (tow_bearssl *)PORT_OF(block, client.eng.pad);
    const tow_rsa_key key = rsa_key_of(public_key);
    const tow_random random = {&port->client.eng.rng, draw};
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
