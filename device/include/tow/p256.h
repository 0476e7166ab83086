/*
 * What takes a P-256 private key: making one, ECDSA signing and ECDH.
 *
 * Each start function begins a task (tow/task.h). It takes the same number of cycles whatever the
 * secret, and no address depends on it. It writes its output only as it ends in TOW_OK, and leaves
 * no secret behind in its context, its workspace or the stack. Numbers are big-endian.
 */
#ifndef TOW_P256_H
#define TOW_P256_H

#include <tow/hash.h>
#include <tow/platform.h>
#include <tow/task.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TOW_P256_PRIVATE_SIZE 32   /* a number from 1 to n - 1 */
#define TOW_P256_PUBLIC_SIZE 65    /* 04||x||y */
#define TOW_P256_SIGNATURE_SIZE 64 /* r||s; tow/ecdsa.h converts it to DER */
#define TOW_P256_SHARED_SIZE 32

/* Private, and secret while it runs: a multiplication by a secret scalar. */
typedef struct {
    uint32_t point[24];
    uint8_t signs[34];
    uint8_t rounds_left;
} tow_p256_product;

typedef struct {
    tow_task task;
    /* Private. */
    tow_p256_product product;
    uint8_t secret[TOW_P256_PRIVATE_SIZE];
    uint8_t *private_key, *public_key;
} tow_p256_keygen;

/* Makes a key pair. Refuses a source that is constant or repeats. */
tow_status tow_p256_keygen_start(tow_p256_keygen *keygen,
                                 uint8_t private_key[TOW_P256_PRIVATE_SIZE],
                                 uint8_t public_key[TOW_P256_PUBLIC_SIZE],
                                 const tow_random *random);

/* Works out the public key that belongs to a private one. */
tow_status tow_p256_public_key_start(tow_p256_keygen *keygen,
                                     uint8_t public_key[TOW_P256_PUBLIC_SIZE],
                                     const uint8_t private_key[TOW_P256_PRIVATE_SIZE]);

typedef struct {
    tow_task task;
    /* Private. */
    tow_p256_product product;
    uint32_t digest[8], nonce[8];
    uint8_t key[TOW_HASH_MAX_SIZE], value[TOW_HASH_MAX_SIZE];
    const tow_hash *hash;
    const uint8_t *private_key;
    uint8_t *signature;
    uint8_t stage;
} tow_p256_signer;

/*
 * Signs as RFC 6979 has it, so with no random source. `hash` is SHA-256, SHA-384 or SHA-512: it
 * derives the nonce, and belongs to the task until that ends. The digest must come from the same
 * hash. The second function hashes the whole message before it returns.
 */
tow_status tow_p256_sign_digest_start(tow_p256_signer *signer,
                                      uint8_t signature[TOW_P256_SIGNATURE_SIZE],
                                      const uint8_t private_key[TOW_P256_PRIVATE_SIZE],
                                      const tow_hash *hash, const uint8_t *digest,
                                      size_t digest_size);
tow_status tow_p256_sign_message_start(tow_p256_signer *signer,
                                       uint8_t signature[TOW_P256_SIGNATURE_SIZE],
                                       const uint8_t private_key[TOW_P256_PRIVATE_SIZE],
                                       const tow_hash *hash, const uint8_t *message,
                                       size_t message_size);

/* The words of workspace for ECDH. tow/ecdsa.h explains TOW_SMALL. */
#ifdef TOW_SMALL
#define TOW_P256_ECDH_WORK_WORDS 40
#else
#define TOW_P256_ECDH_WORK_WORDS 184
#endif

typedef struct {
    tow_task task;
    /* Private. */
    tow_p256_product product;
    uint32_t *work;
    uint8_t *shared;
    uint8_t stage, count, odd;
} tow_p256_ecdh;

/*
 * Computes the x coordinate of the shared point: put it through a key derivation function before
 * use. The peer's key is x||y, 04||x||y or compressed, and is refused unless it is on the curve.
 */
tow_status tow_p256_ecdh_start(tow_p256_ecdh *ecdh, uint8_t shared[TOW_P256_SHARED_SIZE],
                               const uint8_t private_key[TOW_P256_PRIVATE_SIZE],
                               const uint8_t *peer, size_t peer_size, uint32_t *work,
                               size_t work_words);

#ifdef __cplusplus
}
#endif
#endif
