/* libtow's P-256 for the key exchange. */
#include "tow_bearssl.h"
#include <string.h>
#include <tow/p256.h>

static int is_ours(int curve, size_t scalar_size) {
    return curve == BR_EC_secp256r1 && scalar_size == TOW_P256_PRIVATE_SIZE;
}

/* Gives x alone, and zeros for y: the engine reads nothing else of a shared point. */
static uint32_t multiply(unsigned char *point, size_t point_size, const unsigned char *scalar,
                         size_t scalar_size, int curve) {
    if (!is_ours(curve, scalar_size) || point_size != TOW_P256_PUBLIC_SIZE) {
        return br_ec_get_default()->mul(point, point_size, scalar, scalar_size, curve);
    }
    uint8_t peer[TOW_P256_PUBLIC_SIZE];
    uint32_t work[TOW_P256_ECDH_WORK_WORDS];
    tow_p256_ecdh ecdh;
    memcpy(peer, point, sizeof peer);
    memset(point + 1, 0, point_size - 1);
    tow_p256_ecdh_start(&ecdh, point + 1, scalar, peer, sizeof peer, work,
                        TOW_P256_ECDH_WORK_WORDS);
    return tow_task_finish(&ecdh.task) == TOW_OK;
}

static size_t multiply_generator(unsigned char *point, const unsigned char *scalar,
                                 size_t scalar_size, int curve) {
    if (is_ours(curve, scalar_size)) {
        tow_p256_keygen keygen;
        tow_p256_public_key_start(&keygen, point, scalar);
        if (tow_task_finish(&keygen.task) == TOW_OK) {
            return TOW_P256_PUBLIC_SIZE;
        }
    }
    return br_ec_get_default()->mulgen(point, scalar, scalar_size, curve);
}

void tow_bearssl_use_ecdh(tow_bearssl *port) {
    br_ssl_engine_context *engine = &port->client.eng;
    if (engine->iec != NULL) {
        port->curves = *engine->iec;
        port->curves.mul = multiply;
        port->curves.mulgen = multiply_generator;
        br_ssl_engine_set_ec(engine, &port->curves);
    }
}
