/* What libtow writes beside plain bytes. */
#ifndef TOW_CORE_WRITER_INTERNAL_H
#define TOW_CORE_WRITER_INTERNAL_H

#include "core/flash.h"
#include <tow/writer.h>

enum {
    TOW_CBOR_UNSIGNED = 0x00,
    TOW_CBOR_NEGATIVE = 0x20,
    TOW_CBOR_BYTES = 0x40,
    TOW_CBOR_TEXT = 0x60,
    TOW_CBOR_ARRAY = 0x80,
    TOW_CBOR_MAP = 0xA0
};

/* Returns where `size` more bytes go, or NULL if they do not fit. */
uint8_t *tow_write_room(tow_writer *writer, size_t size);

void tow_write_byte(tow_writer *writer, uint8_t byte);
void tow_write_flash(tow_writer *writer, const char *text, size_t size);
void tow_write_be32(tow_writer *writer, uint32_t value);
void tow_write_decimal(tow_writer *writer, uint64_t value);

/* The shortest head of a CBOR item, and a whole string of bytes or text. */
void tow_write_cbor_head(tow_writer *writer, uint8_t major, uint32_t value);
void tow_write_cbor_string(tow_writer *writer, uint8_t major, const void *data, size_t size);

/* Writes a string literal, which stays in flash, without its closing zero. */
#define TOW_WRITE_LITERAL(writer, literal)                                                         \
    do {                                                                                           \
        static const char in_flash[] TOW_FLASH = literal;                                          \
        tow_write_flash(writer, in_flash, sizeof in_flash - 1);                                    \
    } while (0)

#endif
