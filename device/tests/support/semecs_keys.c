#include "support/semecs_keys.h"
#include "core/bytes.h"
#include "semecs/semecs_internal.h"
#include "support/check.h"
#include <string.h>

void semecs_key_make(uint8_t key[TOW_SEMECS_KEY_SIZE], uint32_t seed, uint32_t count) {
    memcpy(key, "towrope semecsK\1", LABEL_SIZE + 1);
    seeded_bytes(&seed, key + KEY_SECRET_AT, KEY_COUNT_AT - KEY_SECRET_AT);
    tow_store32_le(key + KEY_COUNT_AT, count);
    semecs_key_seal(key);
}

void semecs_key_seal(uint8_t key[TOW_SEMECS_KEY_SIZE]) {
    uint8_t digest[32];
    tow_blake2s hash;
    tow_blake2s_start(&hash);
    tow_blake2s_update(&hash, key, KEY_CHECK_AT);
    tow_blake2s_finish(&hash, digest);
    memcpy(key + KEY_CHECK_AT, digest, TOW_SEMECS_KEY_SIZE - KEY_CHECK_AT);
}

uint32_t semecs_index_of(const uint8_t signature[TOW_SEMECS_SIGNATURE_SIZE]) {
    return tow_load32_le(signature) & UINT32_C(0xFFFFFF);
}
