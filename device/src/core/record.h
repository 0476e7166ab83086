/* One record, which may be secret, at the start of a storage. Its size divides by 16. */
#ifndef TOW_CORE_RECORD_H
#define TOW_CORE_RECORD_H

#include <tow/platform.h>
#include <tow/status.h>

/* Each gives TOW_ERR_BUFFER if the storage is too small, and reads back what it changes. */
tow_status tow_record_read(uint8_t *record, size_t size, const tow_storage *storage);
tow_status tow_record_erase(size_t size, const tow_storage *storage);
tow_status tow_record_write(const uint8_t *record, size_t size, const tow_storage *storage);

#endif
