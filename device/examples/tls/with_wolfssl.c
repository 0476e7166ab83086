#include "wolfssl/tow_wolfssl.h"

#include "cli/report.h"
#include "client.h"
#include <stdio.h>
#include <string.h>

enum { DEVICE_ID = 1 };

static WOLFSSL_CTX *context;
static WOLFSSL *ssl;

void stack_set_up(const connection *to) {
    if (to->key_transport || to->version == 12) {
        fail("this client speaks TLS 1.3 alone; tow-tls-bearssl has 1.2 and RSA key transport");
    }
    context =
        wolfSSL_Init() == WOLFSSL_SUCCESS ? wolfSSL_CTX_new(wolfTLSv1_3_client_method()) : NULL;
    if (context == NULL) {
        fail("cannot start wolfSSL");
    }
    /* Without this, builds that imitate OpenSSL (Debian's, for one) accept any root. */
    wolfSSL_CTX_set_verify(context, WOLFSSL_VERIFY_PEER, NULL);
    if (wolfSSL_CTX_load_verify_buffer(context, (const uint8_t *)to->roots, (long)strlen(to->roots),
                                       WOLFSSL_FILETYPE_PEM) != WOLFSSL_SUCCESS) {
        fail(NO_ROOTS, to->roots_path);
    }

    if (to->tls != NULL && tow_wolfssl_attach(context, to->tls, DEVICE_ID) != TOW_OK) {
        fail("cannot attach libtow to wolfSSL");
    }

    ssl = wolfSSL_new(context);
    if (ssl == NULL || wolfSSL_check_domain_name(ssl, to->name) != WOLFSSL_SUCCESS ||
        wolfSSL_UseSNI(ssl, WOLFSSL_SNI_HOST_NAME, to->name, (word16)strlen(to->name)) !=
            WOLFSSL_SUCCESS) {
        fail("cannot start wolfSSL");
    }
}

const char *stack_handshake(int stream) {
    static char problem[200];
    wolfSSL_set_fd(ssl, stream);
    const int result = wolfSSL_connect(ssl);
    if (result == WOLFSSL_SUCCESS) {
        return NULL;
    }
    const int error = wolfSSL_get_error(ssl, result);
    snprintf(problem, sizeof problem, "%s (wolfSSL error %d)",
             wolfSSL_ERR_reason_error_string((unsigned long)error), error);
    return problem;
}

const char *stack_version(void) {
    return "TLS 1.3";
}

bool stack_write(const char *text, size_t size) {
    return wolfSSL_write(ssl, text, (int)size) == (int)size;
}

size_t stack_read(uint8_t *out, size_t capacity) {
    const int size = wolfSSL_read(ssl, out, (int)capacity);
    return size > 0 ? (size_t)size : 0;
}

void stack_close(void) {
    wolfSSL_free(ssl);
    wolfSSL_CTX_free(context);
    wolfSSL_Cleanup();
}
