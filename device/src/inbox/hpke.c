/* RFC 9180, sections 4.1, 5.1 and 5.3, on HKDF-SHA256. */
#include "core/stack.h"
#include "inbox/inbox_internal.h"

enum { SIZE = 32, BLOCK_SIZE = 64, INNER_PAD = 0x36, OUTER_PAD = 0x5C, LABEL_SIZE = 14 };
enum { EAE_PRK, SHARED_SECRET, PSK_ID_HASH, INFO_HASH, SECRET, EXP, SEC };

static const char labels[][LABEL_SIZE] TOW_FLASH = {
    "eae_prk", "shared_secret", "psk_id_hash", "info_hash", "secret", "exp", "sec"};

/* HMAC's padded key, where NULL is an empty one. */
static void start_keyed(tow_sha256 *hash, const uint8_t *key, uint8_t pad) {
    tow_sha256_start(hash);
    for (size_t i = 0; i < BLOCK_SIZE; i++) {
        uint8_t byte = key != NULL && i < SIZE ? key[i] ^ pad : pad;
        tow_sha256_update(hash, &byte, 1);
    }
}

static void finish_mac(uint8_t out[SIZE], tow_sha256 *hash, const uint8_t *key) {
    uint8_t inner[SIZE];
    tow_sha256_finish(hash, inner);
    start_keyed(hash, key, OUTER_PAD);
    tow_sha256_update(hash, inner, SIZE);
    tow_sha256_finish(hash, out);
    tow_wipe(inner, sizeof inner);
}

static void add_label(tow_sha256 *hash, uint8_t label) {
    uint8_t text[SIZE];
    char name[LABEL_SIZE];
    tow_writer out;
    tow_writer_init(&out, text, sizeof text);
    if (label <= SHARED_SECRET) {
        TOW_WRITE_LITERAL(&out, "HPKE-v1KEM\x00\x10");
    } else {
        TOW_WRITE_LITERAL(&out, "HPKE-v1HPKE\x00\x10\x00\x01\xff\xff");
    }
    tow_flash_copy(name, labels[label], sizeof name);
    tow_write(&out, name, strlen(name));
    tow_sha256_update(hash, text, out.size);
}

static void extract(uint8_t out[SIZE], const uint8_t *salt, uint8_t label, const uint8_t *input,
                    size_t size) {
    tow_sha256 hash;
    start_keyed(&hash, salt, INNER_PAD);
    add_label(&hash, label);
    if (size > 0) {
        tow_sha256_update(&hash, input, size);
    }
    finish_mac(out, &hash, salt);
}

/* XORs the output into `data`. */
static void expand(uint8_t *data, size_t size, const uint8_t key[SIZE], uint8_t label,
                   const tow_piece *info, size_t info_pieces) {
    tow_sha256 hash;
    uint8_t block[SIZE];
    uint8_t length[2];
    tow_store16_be(length, (uint16_t)size);
    for (size_t at = 0; at < size; at += SIZE) {
        uint8_t number = (uint8_t)(at / SIZE + 1);
        start_keyed(&hash, key, INNER_PAD);
        if (at > 0) {
            tow_sha256_update(&hash, block, SIZE);
        }
        tow_sha256_update(&hash, length, sizeof length);
        add_label(&hash, label);
        for (size_t i = 0; i < info_pieces; i++) {
            tow_sha256_update(&hash, info[i].data, info[i].size);
        }
        tow_sha256_update(&hash, &number, 1);
        finish_mac(block, &hash, key);
        for (size_t i = 0; i < tow_min_size(SIZE, size - at); i++) {
            data[at + i] ^= block[i];
        }
    }
    tow_wipe(block, sizeof block);
}

TOW_NOINLINE static void mask(uint8_t *data, size_t size, const uint8_t *shared,
                              const tow_piece keys[2], const tow_piece *info) {
    uint8_t extracted[SIZE];
    uint8_t expanded[SIZE] = {0};
    uint8_t schedule[1 + 2 * SIZE] = {0}; /* opens with the mode */
    const tow_piece context = {schedule, sizeof schedule};

    extract(extracted, NULL, EAE_PRK, shared, TOW_P256_SHARED_SIZE);
    expand(expanded, SIZE, extracted, SHARED_SECRET, keys, 2);
    extract(schedule + 1, NULL, PSK_ID_HASH, NULL, 0);
    extract(schedule + 1 + SIZE, NULL, INFO_HASH, info->data, info->size);
    extract(extracted, expanded, SECRET, NULL, 0);
    memset(expanded, 0, SIZE);
    expand(expanded, SIZE, extracted, EXP, &context, 1);
    expand(data, size, expanded, SEC, NULL, 0);
    tow_wipe(extracted, sizeof extracted);
    tow_wipe(expanded, sizeof expanded);
}

void tow_hpke_mask(uint8_t *data, size_t size, const uint8_t shared[TOW_P256_SHARED_SIZE],
                   const uint8_t *encapsulated, const uint8_t *recipient, const tow_piece *info) {
    const tow_piece keys[2] = {{encapsulated, TOW_P256_PUBLIC_SIZE},
                               {recipient, TOW_P256_PUBLIC_SIZE}};
    mask(data, size, shared, keys, info);
    tow_wipe_stack_deepest();
}
