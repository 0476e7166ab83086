/* For Mbed TLS 3.6 and 4. */
#include "client.h"

#include "cli/report.h"
#include "mbedtls/tow_mbedtls.h"
#include <mbedtls/error.h>
#include <mbedtls/net_sockets.h>
#include <mbedtls/psa_util.h>
#include <mbedtls/ssl.h>
#include <stdio.h>
#include <string.h>

static mbedtls_ssl_context ssl;
static mbedtls_ssl_config config;
static mbedtls_x509_crt roots;

/* Version 3.6 would offer RSA key transport as well. */
static const int *forward_secret_suites(void) {
    static int suites[256];
    size_t count = 0;
    for (const int *id = mbedtls_ssl_list_ciphersuites(); *id != 0 && count < 255; id++) {
        const char *name = mbedtls_ssl_get_ciphersuite_name(*id);
        if (strncmp(name, "TLS1-3-", 7) == 0 || strncmp(name, "TLS-ECDHE-", 10) == 0) {
            suites[count++] = *id;
        }
    }
    return suites;
}

void stack_set_up(const connection *to) {
    if (to->key_transport) {
        fail("--rsa-key-transport is for tow-tls-bearssl");
    }
    mbedtls_ssl_init(&ssl);
    mbedtls_ssl_config_init(&config);
    mbedtls_x509_crt_init(&roots);
    if (psa_crypto_init() != PSA_SUCCESS ||
        mbedtls_ssl_config_defaults(&config, MBEDTLS_SSL_IS_CLIENT, MBEDTLS_SSL_TRANSPORT_STREAM,
                                    MBEDTLS_SSL_PRESET_DEFAULT) != 0) {
        fail("cannot start Mbed TLS");
    }
    if (mbedtls_x509_crt_parse(&roots, (const uint8_t *)to->roots, strlen(to->roots) + 1) < 0) {
        fail(NO_ROOTS, to->roots_path);
    }
    mbedtls_ssl_conf_ca_chain(&config, &roots, NULL);
    mbedtls_ssl_conf_authmode(&config, MBEDTLS_SSL_VERIFY_REQUIRED);
    mbedtls_ssl_conf_ciphersuites(&config, forward_secret_suites());
#if MBEDTLS_VERSION_MAJOR < 4
    mbedtls_ssl_conf_rng(&config, mbedtls_psa_get_random, MBEDTLS_PSA_RANDOM_STATE);
#endif
    if (to->version == 12) {
        mbedtls_ssl_conf_max_tls_version(&config, MBEDTLS_SSL_VERSION_TLS1_2);
    } else if (to->version == 13) {
        mbedtls_ssl_conf_min_tls_version(&config, MBEDTLS_SSL_VERSION_TLS1_3);
    }
    if (mbedtls_ssl_setup(&ssl, &config) != 0 || mbedtls_ssl_set_hostname(&ssl, to->name) != 0) {
        fail("cannot start Mbed TLS");
    }

    tow_mbedtls_attach(to->tls);
}

const char *stack_handshake(int stream) {
    static mbedtls_net_context net;
    static char problem[512];
    net.fd = stream;
    mbedtls_ssl_set_bio(&ssl, &net, mbedtls_net_send, mbedtls_net_recv, NULL);
    const int error = mbedtls_ssl_handshake(&ssl);
    if (error == 0) {
        return NULL;
    }
    char text[400] = "";
    if (error == MBEDTLS_ERR_X509_CERT_VERIFY_FAILED) {
        mbedtls_x509_crt_verify_info(text, sizeof text, "", mbedtls_ssl_get_verify_result(&ssl));
        text[strcspn(text, "\n")] = '\0';
    } else {
        mbedtls_strerror(error, text, sizeof text);
    }
    snprintf(problem, sizeof problem, "%s (Mbed TLS error -0x%04x)", text, (unsigned)-error);
    return problem;
}

const char *stack_version(void) {
    return mbedtls_ssl_get_version_number(&ssl) == MBEDTLS_SSL_VERSION_TLS1_3 ? "TLS 1.3"
                                                                              : "TLS 1.2";
}

bool stack_write(const char *text, size_t size) {
    return mbedtls_ssl_write(&ssl, (const uint8_t *)text, size) == (int)size;
}

size_t stack_read(uint8_t *out, size_t capacity) {
    int size = 0;
    do {
        size = mbedtls_ssl_read(&ssl, out, capacity);
    } while (size == MBEDTLS_ERR_SSL_RECEIVED_NEW_SESSION_TICKET ||
             size == MBEDTLS_ERR_SSL_WANT_READ);
    return size > 0 ? (size_t)size : 0;
}

void stack_close(void) {
    mbedtls_ssl_free(&ssl);
    mbedtls_ssl_config_free(&config);
    mbedtls_x509_crt_free(&roots);
    mbedtls_psa_crypto_free();
}
