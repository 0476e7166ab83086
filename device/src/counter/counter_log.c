#include "counter/counter_log.h"
#include "core/bytes.h"
#include "core/flash.h"
#include <tow/hash.h>

#define VERSION 1
enum { MARK_AT = 1, CHECK_AT = 9, SLOT_SIZE = 16 };

/* Slots to try before giving up on a write. */
#define WRITE_ATTEMPTS 3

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

/* From the end, so that only the newest record costs a hash. */
static tow_status scan(tow_counter_log *log, const tow_counter *counter) {
    const tow_storage *storage = counter->storage;
    log->free = log->start;
    log->mark = 0;
    log->has_mark = log->clean = 0;
    for (uint32_t after = log->end; after > log->start; after -= SLOT_SIZE) {
        uint8_t slot[SLOT_SIZE];
        if (storage->read(storage->context, after - SLOT_SIZE, slot, sizeof slot) != 0) {
            return TOW_ERR_STORAGE;
        }
        if (is_blank(slot)) {
            continue;
        }
        if (log->free == log->start) {
            log->free = after;
        }
        if (is_sound(slot, counter)) {
            log->mark =
                (uint64_t)tow_load32_le(slot + MARK_AT + 4) << 32 | tow_load32_le(slot + MARK_AT);
            log->has_mark = 1;
            log->clean = log->free == after;
            return slot[0] == VERSION ? TOW_OK : TOW_ERR_STORAGE_VERSION;
        }
    }
    return TOW_OK;
}

tow_status tow_counter_log_read(tow_counter_log *log, const tow_counter *counter, unsigned half) {
    const tow_storage *storage = counter->storage;
    uint32_t size = storage->page_size * (uint32_t)(storage->page_count / 2);
    if (size == 0 || storage->page_size % SLOT_SIZE != 0) {
        return TOW_ERR_BUFFER;
    }
    log->start = half == 0 ? 0 : size;
    log->end = log->start + size;
    return scan(log, counter);
}

tow_status tow_counter_log_erase(tow_counter_log *log, const tow_counter *counter) {
    const tow_storage *storage = counter->storage;
    for (uint32_t page = log->start; page < log->end; page += storage->page_size) {
        if (storage->erase(storage->context, page) != 0) {
            return TOW_ERR_STORAGE;
        }
    }
    return scan(log, counter) == TOW_OK && log->free == log->start ? TOW_OK : TOW_ERR_STORAGE;
}

static int write_slot(const tow_storage *storage, uint32_t offset, const uint8_t *slot) {
    uint8_t stored[SLOT_SIZE];
    return storage->program(storage->context, offset, slot, SLOT_SIZE) == 0 &&
           storage->read(storage->context, offset, stored, SLOT_SIZE) == 0 &&
           memcmp(stored, slot, SLOT_SIZE) == 0;
}

tow_status tow_counter_log_append(tow_counter_log *log, const tow_counter *counter, uint64_t mark) {
    uint8_t slot[CHECK_AT + 32];
    slot[0] = VERSION;
    tow_store32_le(slot + MARK_AT, (uint32_t)mark);
    tow_store32_le(slot + MARK_AT + 4, (uint32_t)(mark >> 32));
    compute_check(slot + CHECK_AT, slot, counter);

    for (unsigned attempt = 0; attempt < WRITE_ATTEMPTS; attempt++) {
        if (log->free == log->end && tow_counter_log_erase(log, counter) != TOW_OK) {
            break;
        }
        log->free += SLOT_SIZE;
        if (write_slot(counter->storage, log->free - SLOT_SIZE, slot)) {
            return TOW_OK;
        }
    }
    return TOW_ERR_STORAGE;
}
