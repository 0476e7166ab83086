#include "core/writer_internal.h"

enum { CBOR_ONE_BYTE = 24, CBOR_TWO_BYTES = 25, CBOR_FOUR_BYTES = 26, MAX_DIGITS = 20 };

void tow_writer_init(tow_writer *writer, void *buffer, size_t capacity) {
    writer->data = buffer;
    writer->capacity = capacity;
    writer->size = 0;
    writer->overflowed = 0;
}

uint8_t *tow_write_room(tow_writer *writer, size_t size) {
    if (writer->overflowed || size > writer->capacity - writer->size) {
        writer->overflowed = 1;
        return NULL;
    }
    writer->size += size;
    return writer->data + writer->size - size;
}

void tow_write(tow_writer *writer, const void *data, size_t size) {
    uint8_t *room = size > 0 ? tow_write_room(writer, size) : NULL;
    if (room != NULL) {
        memcpy(room, data, size);
    }
}

void tow_write_byte(tow_writer *writer, uint8_t byte) {
    tow_write(writer, &byte, 1);
}

void tow_write_flash(tow_writer *writer, const char *text, size_t size) {
    uint8_t *room = tow_write_room(writer, size);
    if (room != NULL) {
        tow_flash_copy(room, text, size);
    }
}

void tow_write_be32(tow_writer *writer, uint32_t value) {
    uint8_t bytes[4];
    tow_store32_be(bytes, value);
    tow_write(writer, bytes, sizeof bytes);
}

void tow_write_decimal(tow_writer *writer, uint64_t value) {
    uint8_t digits[MAX_DIGITS];
    size_t first = sizeof digits;
    do {
        digits[--first] = (uint8_t)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    tow_write(writer, digits + first, sizeof digits - first);
}

void tow_write_cbor_head(tow_writer *writer, uint8_t major, uint32_t value) {
    if (value > UINT16_MAX) {
        tow_write_byte(writer, major | CBOR_FOUR_BYTES);
        tow_write_be32(writer, value);
        return;
    }
    if (value > UINT8_MAX) {
        tow_write_byte(writer, major | CBOR_TWO_BYTES);
        tow_write_byte(writer, (uint8_t)(value >> 8));
    } else if (value >= CBOR_ONE_BYTE) {
        tow_write_byte(writer, major | CBOR_ONE_BYTE);
    } else {
        value |= major;
    }
    tow_write_byte(writer, (uint8_t)value);
}

void tow_write_cbor_string(tow_writer *writer, uint8_t major, const void *data, size_t size) {
    tow_write_cbor_head(writer, major, (uint32_t)size);
    tow_write(writer, data, size);
}
