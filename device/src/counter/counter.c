/*
 * One half is always the anchor: clean, with the highest mark. The other is written first, and the
 * anchor is touched only once that one has taken over. So no power cut leaves the storage without
 * an anchor, and storage that has none is damaged.
 */
#include "core/bytes.h"
#include "core/stack.h"
#include "counter/counter_internal.h"
#include "counter/counter_log.h"
#include <string.h>

/* Neither zeroed nor erased memory reads as this. */
#define OPEN 0xC07A

/* Values go by pointer, and on AVR a byte at a time, since its compiler makes 64 bits bulky. */
#ifdef __AVR__
TOW_NOINLINE static uint8_t below(const uint64_t *a, const uint64_t *b) {
    const uint8_t *x = (const uint8_t *)a + sizeof *a;
    const uint8_t *y = (const uint8_t *)b + sizeof *b;
    while (*--x == *--y && x != (const uint8_t *)a) {
    }
    return *x < *y;
}

TOW_NOINLINE static void add(uint64_t *value, uint16_t amount) {
    for (uint8_t *byte = (uint8_t *)value; byte != (uint8_t *)(value + 1); byte++) {
        amount += *byte;
        *byte = (uint8_t)amount;
        amount >>= 8;
    }
}

static void assign(uint64_t *to, const uint64_t *from) {
    tow_copy((uint8_t *)to, (const uint8_t *)from, sizeof *to);
}
#else
static int below(const uint64_t *a, const uint64_t *b) {
    return *a < *b;
}

static void add(uint64_t *value, uint16_t amount) {
    *value += amount;
}

static void assign(uint64_t *to, const uint64_t *from) {
    *to = *from;
}
#endif

static tow_status read_logs(tow_counter_log logs[2], const tow_counter *counter) {
    if (counter->storage == NULL || counter->owner == NULL) {
        return TOW_ERR_ARGUMENT;
    }
    tow_status status = tow_counter_log_read(&logs[0], counter, 0);
    return status == TOW_OK ? tow_counter_log_read(&logs[1], counter, logs[0].end) : status;
}

static void swap(tow_counter_log logs[2]) {
    for (uint8_t *byte = (uint8_t *)logs; byte != (uint8_t *)(logs + 1); byte++) {
        uint8_t kept = *byte;
        *byte = byte[sizeof *logs];
        byte[sizeof *logs] = kept;
    }
}

/* Puts the anchor last, and moves the counter up to its mark, since marks must never fall. */
static tow_status find_anchor(tow_counter_log logs[2], tow_counter *counter) {
    tow_status status = read_logs(logs, counter);
    if (status != TOW_OK) {
        return status;
    }
    for (uint8_t tries = 2; tries > 0; tries--) {
        swap(logs);
        if (logs[1].found == LOG_CLEAN && !below(&logs[1].mark, &logs[0].mark)) {
            if (below(&counter->next, &logs[1].mark)) {
                assign(&counter->next, &logs[1].mark);
            }
            return TOW_OK;
        }
    }
    return (logs[0].found | logs[1].found) == LOG_BLANK ? TOW_ERR_STORAGE_BLANK
                                                        : TOW_ERR_STORAGE_DAMAGED;
}

TOW_NOINLINE static tow_status append_to_both(tow_counter_log logs[2], const uint64_t *mark) {
    tow_status status = tow_counter_log_append(&logs[0], mark);
    return status == TOW_OK ? tow_counter_log_append(&logs[1], mark) : status;
}

TOW_NOINLINE static void attach(tow_counter *counter, const tow_storage *storage,
                                const uint8_t *owner) {
    counter->storage = storage;
    counter->owner = owner;
    counter->block = 1;
    counter->reserved = counter->open = 0;
    memset(&counter->next, 0, sizeof counter->next);
}

tow_status tow_counter_open(tow_counter *counter, const tow_storage *storage,
                            const uint8_t owner[TOW_COUNTER_OWNER_SIZE]) {
    tow_counter_log logs[2];
    attach(counter, storage, owner);
    tow_status status = find_anchor(logs, counter);
    if (status == TOW_OK) {
        counter->open = OPEN;
    }
    return status;
}

tow_status tow_counter_create(tow_counter *counter, const tow_storage *storage,
                              const uint8_t owner[TOW_COUNTER_OWNER_SIZE]) {
    tow_counter_log logs[2];
    attach(counter, storage, owner);
    tow_status status = read_logs(logs, counter);
    if (status == TOW_OK && ((logs[0].found | logs[1].found) & LOG_HAS_MARK) != 0) {
        status = TOW_ERR_STATE;
    }
    for (unsigned half = 0; half < 2 && status == TOW_OK; half++) {
        status = tow_counter_log_erase(&logs[half]);
    }
    if (status == TOW_OK) {
        status = append_to_both(logs, &logs[0].mark); /* which is 0 in a blank log */
    }
    return status == TOW_OK ? tow_counter_open(counter, storage, owner) : status;
}

TOW_NOINLINE static tow_status reserve_block(tow_counter *counter, const uint64_t *limit) {
    tow_counter_log logs[2];
    tow_status status = find_anchor(logs, counter);
    if (status != TOW_OK) {
        return status;
    }
    /* A reservation that failed halfway may have taken the last values. */
    if (!below(&counter->next, limit)) {
        return TOW_ERR_EXHAUSTED;
    }
    uint64_t mark;
    assign(&mark, &counter->next);
    add(&mark, counter->block);
    const uint64_t *end = below(limit, &mark) || below(&mark, &counter->next) ? limit : &mark;
    status = append_to_both(logs, end);
    if (status != TOW_OK) {
        counter->block = 1;
        return status;
    }
    counter->reserved = (uint16_t)((uint16_t)*end - (uint16_t)counter->next);
    if (counter->block < TOW_COUNTER_MAX_BLOCK) {
        counter->block = (uint16_t)(2 * counter->block);
    }
    return TOW_OK;
}

tow_status tow_counter_reserve_below(tow_counter *counter, const uint64_t *limit) {
    if (counter->open != OPEN) {
        return TOW_ERR_STATE;
    }
    if (!below(&counter->next, limit)) {
        return TOW_ERR_EXHAUSTED;
    }
    return counter->reserved > 0 ? TOW_OK : reserve_block(counter, limit);
}

void tow_counter_advance(tow_counter *counter) {
    counter->reserved--;
    add(&counter->next, 1);
}

tow_status tow_counter_reserve(tow_counter *counter, uint64_t limit) {
    return tow_counter_reserve_below(counter, &limit);
}

tow_status tow_counter_take(tow_counter *counter, uint64_t *value, uint64_t limit) {
    tow_status status = tow_counter_reserve_below(counter, &limit);
    if (status == TOW_OK) {
        assign(value, &counter->next);
        tow_counter_advance(counter);
    }
    return status;
}

uint64_t tow_counter_next(const tow_counter *counter) {
    return counter->open == OPEN ? counter->next : UINT64_MAX;
}
