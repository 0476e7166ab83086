/*
 * One half is always the anchor: clean, with the highest mark. The other is written first, and the
 * anchor is touched only once that one has taken over. So no power cut leaves the storage without
 * an anchor, and storage that has none is damaged.
 */
#include "counter/counter_log.h"

/* Neither zeroed nor erased memory reads as this. */
#define OPEN 0xC07A

static tow_status read_logs(tow_counter_log logs[2], const tow_counter *counter) {
    if (counter->storage == NULL || counter->owner == NULL) {
        return TOW_ERR_ARGUMENT;
    }
    tow_status status = tow_counter_log_read(&logs[0], counter, 0);
    return status == TOW_OK ? tow_counter_log_read(&logs[1], counter, 1) : status;
}

static tow_status find_anchor(unsigned *anchor, tow_counter_log logs[2],
                              const tow_counter *counter) {
    tow_status status = read_logs(logs, counter);
    if (status != TOW_OK) {
        return status;
    }
    for (*anchor = 0; *anchor < 2; ++*anchor) {
        if (logs[*anchor].clean && logs[*anchor].mark >= logs[1 - *anchor].mark) {
            return TOW_OK;
        }
    }
    return logs[0].free == logs[0].start && logs[1].free == logs[1].start ? TOW_ERR_STORAGE_BLANK
                                                                          : TOW_ERR_STORAGE_DAMAGED;
}

static void attach(tow_counter *counter, const tow_storage *storage, const uint8_t *owner) {
    counter->storage = storage;
    counter->owner = owner;
    counter->reserved = 0;
    counter->block = 1;
    counter->open = 0;
}

tow_status tow_counter_open(tow_counter *counter, const tow_storage *storage,
                            const uint8_t owner[TOW_COUNTER_OWNER_SIZE]) {
    tow_counter_log logs[2];
    unsigned anchor = 0;
    attach(counter, storage, owner);
    tow_status status = find_anchor(&anchor, logs, counter);
    if (status == TOW_OK) {
        counter->next = logs[anchor].mark;
        counter->open = OPEN;
    }
    return status;
}

tow_status tow_counter_create(tow_counter *counter, const tow_storage *storage,
                              const uint8_t owner[TOW_COUNTER_OWNER_SIZE]) {
    tow_counter_log logs[2];
    attach(counter, storage, owner);
    tow_status status = read_logs(logs, counter);
    if (status == TOW_OK && (logs[0].has_mark || logs[1].has_mark)) {
        status = TOW_ERR_STATE;
    }
    for (unsigned half = 0; half < 2 && status == TOW_OK; half++) {
        status = tow_counter_log_erase(&logs[half], counter);
    }
    for (unsigned half = 0; half < 2 && status == TOW_OK; half++) {
        status = tow_counter_log_append(&logs[half], counter, 0);
    }
    return status == TOW_OK ? tow_counter_open(counter, storage, owner) : status;
}

static tow_status reserve_block(tow_counter *counter, uint64_t limit) {
    tow_counter_log logs[2];
    unsigned anchor = 0;
    tow_status status = find_anchor(&anchor, logs, counter);
    if (status != TOW_OK) {
        return status;
    }
    /* A reservation that failed halfway left a higher mark, and marks must never fall. */
    if (counter->next < logs[anchor].mark) {
        counter->next = logs[anchor].mark;
    }
    if (counter->next >= limit) {
        return TOW_ERR_EXHAUSTED;
    }
    uint64_t left = limit - counter->next;
    uint16_t count = left < counter->block ? (uint16_t)left : counter->block;

    status = tow_counter_log_append(&logs[1 - anchor], counter, counter->next + count);
    if (status == TOW_OK) {
        status = tow_counter_log_append(&logs[anchor], counter, counter->next + count);
    }
    if (status != TOW_OK) {
        counter->block = 1;
        return status;
    }
    counter->reserved = count;
    if (counter->block < TOW_COUNTER_MAX_BLOCK) {
        counter->block = (uint16_t)(2 * counter->block);
    }
    return TOW_OK;
}

tow_status tow_counter_reserve(tow_counter *counter, uint64_t limit) {
    if (counter->open != OPEN) {
        return TOW_ERR_STATE;
    }
    if (counter->next >= limit) {
        return TOW_ERR_EXHAUSTED;
    }
    return counter->reserved > 0 ? TOW_OK : reserve_block(counter, limit);
}

tow_status tow_counter_take(tow_counter *counter, uint64_t *value, uint64_t limit) {
    tow_status status = tow_counter_reserve(counter, limit);
    if (status == TOW_OK) {
        counter->reserved--;
        *value = counter->next++;
    }
    return status;
}

uint64_t tow_counter_next(const tow_counter *counter) {
    return counter->open == OPEN ? counter->next : UINT64_MAX;
}
