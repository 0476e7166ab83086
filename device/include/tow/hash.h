/*
 * Hash functions.
 *
 * Each is start, update (pieces of any size), finish; finish wipes the state. Time depends on
 * lengths alone. SHA-1 is here for OAEP and for old DNSSEC zones: do not choose it for signatures.
 * Code that can use any hash takes a tow_hash, so hardware can stand in and only the functions
 * that you name are linked.
 */
#ifndef TOW_HASH_H
#define TOW_HASH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* These numbers appear in wire formats. */
typedef enum { TOW_SHA256 = 1, TOW_SHA384 = 2, TOW_SHA512 = 3, TOW_SHA1 = 4 } tow_hash_id;

#define TOW_HASH_MAX_SIZE 64

/* The size of a digest, or 0 for an unknown id. */
size_t tow_hash_size(tow_hash_id id);

typedef struct {
    void *context;
    void (*start)(void *context);
    void (*update)(void *context, const uint8_t *data, size_t size);
    void (*finish)(void *context, uint8_t *digest);
    tow_hash_id id;
} tow_hash;

typedef struct {
    uint32_t state[8];
    uint32_t count[2];
    uint8_t block[64];
} tow_sha256;

void tow_sha256_start(tow_sha256 *hash);
void tow_sha256_update(tow_sha256 *hash, const uint8_t *data, size_t size);
void tow_sha256_finish(tow_sha256 *hash, uint8_t digest[32]);
tow_hash tow_sha256_engine(tow_sha256 *hash);

/* SHA-384 shares SHA-512's state and update. */
typedef struct {
    uint64_t state[8];
    uint32_t count[2];
    uint8_t block[128];
} tow_sha512;

void tow_sha384_start(tow_sha512 *hash);
void tow_sha512_start(tow_sha512 *hash);
void tow_sha512_update(tow_sha512 *hash, const uint8_t *data, size_t size);
void tow_sha384_finish(tow_sha512 *hash, uint8_t digest[48]);
void tow_sha512_finish(tow_sha512 *hash, uint8_t digest[64]);
tow_hash tow_sha384_engine(tow_sha512 *hash);
tow_hash tow_sha512_engine(tow_sha512 *hash);

typedef struct {
    uint32_t state[5];
    uint32_t count[2];
    uint8_t block[64];
} tow_sha1;

void tow_sha1_start(tow_sha1 *hash);
void tow_sha1_update(tow_sha1 *hash, const uint8_t *data, size_t size);
void tow_sha1_finish(tow_sha1 *hash, uint8_t digest[20]);
tow_hash tow_sha1_engine(tow_sha1 *hash);

/* BLAKE2s-256 without a key, for less than 4 GiB of input. */
typedef struct {
    uint32_t state[8];
    uint32_t count; /* before the block, within reach of AVR's offsets */
    uint32_t block[16];
} tow_blake2s;

void tow_blake2s_start(tow_blake2s *hash);
void tow_blake2s_update(tow_blake2s *hash, const uint8_t *data, size_t size);
void tow_blake2s_finish(tow_blake2s *hash, uint8_t digest[32]);

#ifdef __cplusplus
}
#endif
#endif
