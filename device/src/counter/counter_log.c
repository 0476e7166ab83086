#include "counter/counter_log.h"
#include "core/bytes.h"
#include "core/flash.h"
#include "core/stack.h"
#include <tow/hash.h>

#define VERSION 1
enum { MARK_AT = 1, CHECK_AT = 9, SLOT_SIZE = 16 };

/* Slots to try before giving up on a write. */
#define WRITE_ATTEMPTS 3

/* In one half, so that a size_t counts those of both, and their offsets fit 32 bits. */
#define MAX_SLOTS (SIZE_MAX / 2 & UINT32_C(0x7FFFFFF))

static const char tag[16] TOW_FLASH = "towrope counter";

static void compute_check(uint8_t digest[32], const uint8_t *slot, const tow_counter *counter) {
    tow_blake2s hash;
    tow_flash_copy(digest, tag, sizeof tag);
    tow_blake2s_start(&hash);
    tow_blake2s_update(&hash, digest, sizeof tag);
    tow_blake2s_update(&hash, counter->owner, TOW_COUNTER_OWNER_SIZE);
    tow_blake2s_update(&hash, slot, CHECK_AT);
    tow_blake2s_finish(&hash, digest);
}

static int is_sound(const uint8_t *slot, const tow_counter *counter) {
    uint8_t digest[32];
    compute_check(digest, slot, counter);
    return memcmp(slot + CHECK_AT, digest, SLOT_SIZE - CHECK_AT) == 0;
}

static int is_blank(const uint8_t *slot) {
    return slot[0] == 0xFF && memcmp(slot, slot + 1, SLOT_SIZE - 1) == 0;
}

/* From a little-endian mark to a uint64_t, or back. */
static void convert_mark(void *out, const void *in) {
    (tow_is_little_endian() ? tow_copy : tow_copy_reversed)(out, in, CHECK_AT - MARK_AT);
}

TOW_NOINLINE static uint32_t offset_of(const tow_counter_log *log, size_t slot) {
    return (uint32_t)(log->first + slot) * SLOT_SIZE;
}

static int read_slot(uint8_t *out, const tow_counter_log *log, size_t slot) {
    uint32_t offset = offset_of(log, slot);
    const tow_storage *storage = log->counter->storage;
    return storage->read(storage->context, offset, out, SLOT_SIZE) == 0;
}

/* From the end, so that only the newest record costs a hash. */
static tow_status scan(tow_counter_log *log) {
    log->used = 0;
    memset(&log->mark, 0, sizeof log->mark);
    log->has_mark = log->clean = 0;
    for (size_t after = log->count; after > 0; after--) {
        uint8_t slot[SLOT_SIZE];
        if (!read_slot(slot, log, after - 1)) {
            return TOW_ERR_STORAGE;
        }
        if (is_blank(slot)) {
            continue;
        }
        if (log->used == 0) {
            log->used = after;
        }
        if (is_sound(slot, log->counter)) {
            convert_mark(&log->mark, slot + MARK_AT);
            log->has_mark = 1;
            log->clean = log->used == after;
            return slot[0] == VERSION ? TOW_OK : TOW_ERR_STORAGE_VERSION;
        }
    }
    return TOW_OK;
}

tow_status tow_counter_log_read(tow_counter_log *log, const tow_counter *counter, unsigned half) {
    const tow_storage *storage = counter->storage;
    uint32_t count = storage->page_size * (uint32_t)(storage->page_count / 2) / SLOT_SIZE;
    if (count == 0 || count > MAX_SLOTS || storage->page_size % SLOT_SIZE != 0) {
        return TOW_ERR_BUFFER;
    }
    log->counter = counter;
    log->count = (size_t)count;
    log->first = half == 0 ? 0 : log->count;
    return scan(log);
}

tow_status tow_counter_log_erase(tow_counter_log *log) {
    const tow_storage *storage = log->counter->storage;
    for (size_t slot = 0; slot < log->count; slot += (size_t)(storage->page_size / SLOT_SIZE)) {
        uint32_t offset = offset_of(log, slot);
        if (storage->erase(storage->context, offset) != 0) {
            return TOW_ERR_STORAGE;
        }
    }
    return scan(log) == TOW_OK && log->used == 0 ? TOW_OK : TOW_ERR_STORAGE;
}

static int write_next_slot(tow_counter_log *log, const uint8_t *slot) {
    uint8_t stored[SLOT_SIZE];
    uint32_t offset = offset_of(log, log->used++);
    const tow_storage *storage = log->counter->storage;
    return storage->program(storage->context, offset, slot, SLOT_SIZE) == 0 &&
           read_slot(stored, log, log->used - 1) && memcmp(stored, slot, SLOT_SIZE) == 0;
}

tow_status tow_counter_log_append(tow_counter_log *log, const uint64_t *mark) {
    uint8_t slot[CHECK_AT + 32];
    slot[0] = VERSION;
    convert_mark(slot + MARK_AT, mark);
    compute_check(slot + CHECK_AT, slot, log->counter);

    for (unsigned attempt = 0; attempt < WRITE_ATTEMPTS; attempt++) {
        if (log->used == log->count && tow_counter_log_erase(log) != TOW_OK) {
            break;
        }
        if (write_next_slot(log, slot)) {
            return TOW_OK;
        }
    }
    return TOW_ERR_STORAGE;
}
