/* Well-formed SEMECS keys with no table behind them, for tests that verify nothing. */
#ifndef TOW_TESTS_SEMECS_KEYS_H
#define TOW_TESTS_SEMECS_KEYS_H

#include <tow/semecs.h>

void semecs_key_make(uint8_t key[TOW_SEMECS_KEY_SIZE], uint32_t seed, uint32_t count);

/* Mends the checksum after a change. */
void semecs_key_seal(uint8_t key[TOW_SEMECS_KEY_SIZE]);

uint32_t semecs_index_of(const uint8_t signature[TOW_SEMECS_SIGNATURE_SIZE]);

#endif
