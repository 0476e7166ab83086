/*
 * A public record that is replaced whole or not at all, with a copy in each half of a storage. Its
 * size divides by 16, and its head is the ledger's own: a version, and a check that names an owner.
 */
#ifndef TOW_CORE_LEDGER_H
#define TOW_CORE_LEDGER_H

#include <tow/platform.h>
#include <tow/status.h>

#define TOW_LEDGER_HEAD_SIZE 16
#define TOW_LEDGER_OWNER_SIZE 32

/* Without a sound copy of this owner's, TOW_ERR_STORAGE_DAMAGED. Any error zeroes the record. */
tow_status tow_ledger_load(uint8_t *record, size_t size, const tow_storage *storage,
                           const uint8_t owner[TOW_LEDGER_OWNER_SIZE]);

/* After an error, the storage holds the old record or the new one. */
tow_status tow_ledger_store(uint8_t *record, size_t size, const tow_storage *storage,
                            const uint8_t owner[TOW_LEDGER_OWNER_SIZE]);

#endif
