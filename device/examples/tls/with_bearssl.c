#include "client.h"

#include "bearssl/tow_bearssl.h"
#include "cli/report.h"
#include "formats/armour.h"
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ROOTS = 512, MAX_ROOT_NAME_SIZE = 1024 };

/* What a trust anchor points into. */
typedef struct {
    br_x509_decoder_context decoder;
    unsigned char name[MAX_ROOT_NAME_SIZE];
    size_t name_size;
} root;

static tow_bearssl port;
static br_sslio_context io;

static void append_to_name(void *context, const void *piece, size_t size) {
    root *r = context;
    if (r->name_size + size <= sizeof r->name) {
        memcpy(r->name + r->name_size, piece, size);
    }
    r->name_size += size;
}

static bool read_root(br_x509_trust_anchor *anchor, root *r, char *base64) {
    r->name_size = 0;
    br_x509_decoder_init(&r->decoder, append_to_name, r);
    br_x509_decoder_push(&r->decoder, base64, armour_decode_base64(base64));
    const br_x509_pkey *key = br_x509_decoder_get_pkey(&r->decoder);
    if (key == NULL || r->name_size > sizeof r->name) {
        return false;
    }
    *anchor = (br_x509_trust_anchor){
        {r->name, r->name_size}, br_x509_decoder_isCA(&r->decoder) ? BR_X509_TA_CA : 0, *key};
    return true;
}

static void trust_roots(const connection *to) {
    static root roots[MAX_ROOTS];
    static br_x509_trust_anchor anchors[MAX_ROOTS];
    size_t count = 0;
    pem_block block;
    for (char *text = to->roots; armour_next_block(&text, &block);) {
        if (count == MAX_ROOTS) {
            fail("'%s' holds too many roots; keep those that you need", to->roots_path);
        }
        if (block.body != NULL && strcmp(block.label, "CERTIFICATE") == 0 &&
            read_root(&anchors[count], &roots[count], block.body)) {
            count++;
        }
    }
    if (count == 0) {
        fail(NO_ROOTS, to->roots_path);
    }
    br_ssl_client_init_full(&port.client, &port.x509, anchors, count);
}

void stack_set_up(const connection *to) {
    static const uint16_t forward_secret[] = {BR_TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256,
                                              BR_TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,
                                              BR_TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,
                                              BR_TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,
                                              BR_TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,
                                              BR_TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256};
    static const uint16_t key_transport[] = {BR_TLS_RSA_WITH_AES_128_GCM_SHA256,
                                             BR_TLS_RSA_WITH_AES_256_GCM_SHA384};
    static unsigned char buffer[BR_SSL_BUFSIZE_BIDI];
    br_ssl_engine_context *engine = &port.client.eng;
    if (to->version == 13) {
        fail("BearSSL has no TLS 1.3");
    }
    trust_roots(to);
    br_ssl_engine_set_versions(engine, BR_TLS12, BR_TLS12);
    br_ssl_engine_set_buffer(engine, buffer, sizeof buffer, 1);
    if (to->key_transport) {
        br_ssl_engine_set_suites(engine, key_transport, sizeof key_transport / sizeof(uint16_t));
    } else {
        br_ssl_engine_set_suites(engine, forward_secret, sizeof forward_secret / sizeof(uint16_t));
    }

    if (to->tls != NULL) {
        tow_bearssl_attach(&port, to->tls);
        tow_bearssl_use_ecdh(&port);
        tow_bearssl_use_sha256(&port);
        if (to->key_transport) {
            tow_bearssl_use_key_transport(&port);
        }
    }
    br_ssl_client_reset(&port.client, to->name, 0);
}

static int receive(void *stream, unsigned char *out, size_t capacity) {
    const ssize_t size = read(*(int *)stream, out, capacity);
    return size > 0 ? (int)size : -1;
}

static int transmit(void *stream, const unsigned char *data, size_t size) {
    const ssize_t sent = write(*(int *)stream, data, size);
    return sent > 0 ? (int)sent : -1;
}

static const char *error_text(int error) {
    switch (error) {
    case BR_ERR_X509_NOT_TRUSTED:
        return "the chain leads to no trusted root";
    case BR_ERR_X509_BAD_SERVER_NAME:
        return "the certificate is for another name";
    case BR_ERR_X509_EXPIRED:
        return "a certificate has expired, or is not yet valid";
    case BR_ERR_X509_BAD_SIGNATURE:
        return "a certificate's signature is bad";
    case BR_ERR_BAD_SIGNATURE:
        return "the handshake's signature is bad";
    case BR_ERR_IO:
        return "the connection was lost";
    default:
        return error >= BR_ERR_RECV_FATAL_ALERT ? "the handshake ended in an alert"
                                                : "see BR_ERR_* in bearssl.h";
    }
}

const char *stack_handshake(int stream) {
    static int descriptor;
    static char problem[100];
    descriptor = stream;
    br_sslio_init(&io, &port.client.eng, receive, &descriptor, transmit, &descriptor);
    /* This returns once the engine is ready for the application's data. */
    if (br_sslio_flush(&io) == 0 &&
        (br_ssl_engine_current_state(&port.client.eng) & BR_SSL_SENDAPP) != 0) {
        return NULL;
    }
    const int error = br_ssl_engine_last_error(&port.client.eng);
    snprintf(problem, sizeof problem, "%s (BearSSL error %d)", error_text(error), error);
    return problem;
}

const char *stack_version(void) {
    return "TLS 1.2";
}

bool stack_write(const char *text, size_t size) {
    return br_sslio_write_all(&io, text, size) == 0 && br_sslio_flush(&io) == 0;
}

size_t stack_read(uint8_t *out, size_t capacity) {
    const int size = br_sslio_read(&io, out, capacity);
    return size > 0 ? (size_t)size : 0;
}

void stack_close(void) {
    tow_wipe(&port, sizeof port);
}
