/* The counter's two logs of reservations, one in each half of the storage: docs/counter.md. */
#ifndef TOW_COUNTER_LOG_H
#define TOW_COUNTER_LOG_H

#include <tow/counter.h>

/* What a half holds: a sound record, and slots after the last such that are not blank. */
enum { LOG_BLANK = 0, LOG_HAS_MARK = 1, LOG_HAS_DEBRIS = 2, LOG_CLEAN = LOG_HAS_MARK };

/* Slots are numbered through the whole storage. */
typedef struct {
    uint64_t mark; /* of the last sound record: no value from here up was given out */
    const tow_counter *counter;
    size_t first, end, page_slots;
    size_t free; /* from here on all are blank */
    size_t slot; /* the one being worked on */
    uint8_t found;
} tow_counter_log;

/* Reads the half that starts at `first`, which is 0 or the other's end. */
tow_status tow_counter_log_read(tow_counter_log *log, const tow_counter *counter, size_t first);

/* Leaves the half blank, or fails. */
tow_status tow_counter_log_erase(tow_counter_log *log);

/* Succeeds only once the record has been read back. Erases a half that is full. */
tow_status tow_counter_log_append(tow_counter_log *log, const uint64_t *mark);

#endif
