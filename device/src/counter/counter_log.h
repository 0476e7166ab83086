/* The counter's two logs of reservations, one in each half of the storage: docs/counter.md. */
#ifndef TOW_COUNTER_LOG_H
#define TOW_COUNTER_LOG_H

#include <tow/counter.h>

typedef struct {
    const tow_counter *counter;
    size_t first, count; /* the half's slots */
    size_t used;         /* how many, up to the last that is not blank */
    uint64_t mark;       /* of the last sound record: no value from here up was given out */
    uint8_t has_mark;
    uint8_t clean; /* nothing but blank slots follows that record */
} tow_counter_log;

tow_status tow_counter_log_read(tow_counter_log *log, const tow_counter *counter, unsigned half);

/* Leaves the half blank, or fails. */
tow_status tow_counter_log_erase(tow_counter_log *log);

/* Succeeds only once the record has been read back. Erases a half that is full. */
tow_status tow_counter_log_append(tow_counter_log *log, const uint64_t *mark);

#endif
