/*
 * A signature is made in the signer's one hash state. A message starts on a block's boundary, so
 * the mask waits in the block where the message's first bytes are about to go.
 */
#include "core/bytes.h"
#include "hash/blake2s_kernel.h"
#include "semecs/scalar_kernel.h"
#include "semecs/semecs_internal.h"
#include <string.h>

enum { FORM_INDEXED = 1, FORM_UNINDEXED = 2, FORM_SUCCESSOR = 3 };
enum { INDEX_SIZE = 3, MASK_SIZE = 32, SCALAR_SIZE = 32, UNINDEXED_BIT = 0x80 };
enum { BLOCK_SIZE = TOW_BLAKE2S_BLOCK_SIZE };
enum { DERIVE_COUNT_AT = 48, DERIVE_INDEX_AT = 52, DERIVE_SIZE = 56 };

#define MAX_HASHED ((UINT32_C(1) << 31) + BLOCK_SIZE)

static uint8_t *block_of(tow_semecs *signer) {
    return (uint8_t *)signer->hash.block;
}

/* Nothing is taken from the counter while a message is under way without abandoning it. */
static uint32_t current_index(const tow_semecs *signer) {
    return (uint32_t)signer->counter.next - 1;
}

static void abandon(tow_semecs *signer) {
    tow_wipe(&signer->hash, sizeof signer->hash);
}

/* Leaves the current index's nonce or mask in the hash's state. */
static void derive(tow_semecs *signer, uint8_t kind) {
    uint8_t *block = block_of(signer);
    tow_semecs_label(&signer->hash, kind);
    tow_copy(block + LABEL_SIZE, (const uint8_t *)signer->secret, SECRET_SIZE);
    tow_store32_le(block + DERIVE_COUNT_AT, signer->count);
    tow_store32_le(block + DERIVE_INDEX_AT, current_index(signer));
    signer->hash.block[14] = signer->hash.block[15] = 0;
    tow_blake2s_compress(signer->hash.state, signer->hash.block, DERIVE_SIZE, TOW_BLAKE2S_LAST);
}

/* Writes the hash's state as little-endian bytes. */
static void store_state(uint8_t out[32], const tow_semecs *signer) {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    tow_copy(out, (const uint8_t *)signer->hash.state, 32);
#else
    for (size_t i = 0; i < 8; i++) {
        tow_store32_le(out + 4 * i, signer->hash.state[i]);
    }
#endif
}

static tow_status start_below(tow_semecs *signer, uint32_t limit) {
    uint64_t index = 0;
    signer->hash.count = 0;
    tow_status status = tow_counter_take(&signer->counter, &index, limit);
    if (status == TOW_OK) {
        derive(signer, KIND_MASK);
        store_state(block_of(signer), signer);
        tow_copy((uint8_t *)signer->hash.state, (const uint8_t *)signer->prefix, 32);
        signer->hash.count = BLOCK_SIZE;
    }
    return status;
}

static uint32_t message_limit(const tow_semecs *signer) {
    return signer->count - TOW_SEMECS_KEPT_INDEXES;
}

tow_status tow_semecs_start(tow_semecs *signer) {
    return start_below(signer, message_limit(signer));
}

/* With no message yet, the hash would take its empty block for a full one. */
static void absorb(tow_semecs *signer, const uint8_t *data, size_t size) {
    if (signer->hash.count == BLOCK_SIZE && size > 0) {
        block_of(signer)[0] = *data++;
        signer->hash.count++;
        size--;
    }
    tow_blake2s_update(&signer->hash, data, size);
}

void tow_semecs_update(tow_semecs *signer, uint8_t *piece, size_t size) {
    uint32_t hashed = signer->hash.count;
    if (hashed == 0 || size > MAX_HASHED - hashed) {
        abandon(signer);
        return;
    }
    if (hashed < BLOCK_SIZE + MASK_SIZE && size > 0) {
        uint8_t *mask = block_of(signer) + (uint8_t)(hashed - BLOCK_SIZE);
        uint8_t masked = (uint8_t)tow_min_size(size, (size_t)(BLOCK_SIZE + MASK_SIZE - hashed));
        signer->hash.count += masked;
        size -= masked;
        do {
            uint8_t byte = *piece ^ *mask;
            *piece++ = byte;
            *mask++ = byte;
        } while (--masked != 0);
    }
    tow_blake2s_update(&signer->hash, piece, size);
}

/* `scalar` holds the challenge, and then the response. */
static void respond(tow_semecs *signer, uint8_t scalar[SCALAR_SIZE]) {
    derive(signer, KIND_NONCE);
    tow_scalar_mul_add(signer->hash.state, scalar, signer->secret, signer->hash.block);
    store_state(scalar, signer);
    abandon(signer);
}

static tow_status finish(tow_semecs *signer, uint8_t *signature, const uint8_t *context,
                         size_t context_size, uint8_t form) {
    if (signer->hash.count == 0) {
        return TOW_ERR_STATE;
    }
    if (context_size > TOW_SEMECS_MAX_CONTEXT_SIZE) {
        abandon(signer);
        return TOW_ERR_ARGUMENT;
    }
    absorb(signer, context, context_size);
    tow_store32_le(signature, form == FORM_UNINDEXED ? 0 : current_index(signer));
    signature[INDEX_SIZE] = (uint8_t)context_size;
    signature[INDEX_SIZE + 1] = form;
    absorb(signer, signature, INDEX_SIZE + 2);
    if (form != FORM_UNINDEXED) {
        signature += INDEX_SIZE;
    }
    tow_blake2s_finish(&signer->hash, signature);
    respond(signer, signature);
    if (form == FORM_UNINDEXED) {
        signature[SCALAR_SIZE - 1] |= UNINDEXED_BIT;
    }
    return TOW_OK;
}

tow_status tow_semecs_finish(tow_semecs *signer, uint8_t signature[TOW_SEMECS_SIGNATURE_SIZE],
                             const uint8_t *context, size_t context_size) {
    return finish(signer, signature, context, context_size, FORM_INDEXED);
}

tow_status tow_semecs_finish_unindexed(tow_semecs *signer,
                                       uint8_t signature[TOW_SEMECS_UNINDEXED_SIZE],
                                       const uint8_t *context, size_t context_size) {
    return finish(signer, signature, context, context_size, FORM_UNINDEXED);
}

tow_status tow_semecs_sign(tow_semecs *signer, uint8_t signature[TOW_SEMECS_SIGNATURE_SIZE],
                           uint8_t *message, size_t size, const uint8_t *context,
                           size_t context_size) {
    tow_status status =
        context_size > TOW_SEMECS_MAX_CONTEXT_SIZE ? TOW_ERR_ARGUMENT : tow_semecs_start(signer);
    if (status != TOW_OK) {
        return status;
    }
    tow_semecs_update(signer, message, size);
    return tow_semecs_finish(signer, signature, context, context_size);
}

tow_status tow_semecs_reserve(tow_semecs *signer) {
    /* Reserving can move the counter on, and with it the index of a message under way. */
    if (signer->hash.count != 0) {
        return TOW_ERR_STATE;
    }
    return tow_counter_reserve(&signer->counter, message_limit(signer));
}

uint32_t tow_semecs_remaining_statements(const tow_semecs *signer) {
    uint64_t next = tow_counter_next(&signer->counter);
    return next < signer->count ? signer->count - (uint32_t)next : 0;
}

uint32_t tow_semecs_remaining(const tow_semecs *signer) {
    uint32_t left = tow_semecs_remaining_statements(signer);
    return left > TOW_SEMECS_KEPT_INDEXES ? left - TOW_SEMECS_KEPT_INDEXES : 0;
}

/* Reserves one index at a time, so that a reset skips none of those that are kept. */
static tow_status start_statement(tow_semecs *signer) {
    tow_status status = TOW_ERR_EXHAUSTED;
    uint32_t left = 0;
    /* It goes round again if a reservation that failed halfway had taken that index. */
    while (status == TOW_ERR_EXHAUSTED && (left = tow_semecs_remaining_statements(signer)) > 0) {
        status = start_below(signer, signer->count - left + 1);
    }
    return status;
}

tow_status tow_semecs_sign_successor(tow_semecs *signer,
                                     uint8_t statement[TOW_SEMECS_STATEMENT_SIZE],
                                     const uint8_t successor[TOW_SEMECS_IDENTITY_SIZE]) {
    if (tow_counter_next(&signer->counter) == UINT64_MAX) {
        return TOW_ERR_STATE;
    }
    if (memcmp(successor, signer->owner, sizeof signer->owner) == 0) {
        return TOW_ERR_ARGUMENT;
    }
    tow_status status = start_statement(signer);
    if (status != TOW_OK) {
        return status;
    }
    memmove(statement, successor, TOW_SEMECS_IDENTITY_SIZE);
    tow_semecs_update(signer, statement, TOW_SEMECS_IDENTITY_SIZE);
    return finish(signer, statement + TOW_SEMECS_IDENTITY_SIZE, NULL, 0, FORM_SUCCESSOR);
}
