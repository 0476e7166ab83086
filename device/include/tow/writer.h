/* Appending to a buffer. What does not fit is not written, and the writer remembers that. */
#ifndef TOW_WRITER_H
#define TOW_WRITER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    uint8_t *data;
    size_t capacity, size;
    uint8_t overflowed;
} tow_writer;

void tow_writer_init(tow_writer *writer, void *buffer, size_t capacity);
void tow_write(tow_writer *writer, const void *data, size_t size);

#ifdef __cplusplus
}
#endif
#endif
