#include "sensor/senml_item.h"

enum { CBOR_FALSE = 0xF4, DECIMAL_FRACTION = 0xC4 };

static void put_integer(tow_writer *out, int negative, uint32_t magnitude) {
    tow_write_cbor_head(out, negative ? TOW_CBOR_NEGATIVE : TOW_CBOR_UNSIGNED,
                        negative ? magnitude - 1 : magnitude);
}

static void put_value(tow_writer *out, const tow_senml_item *item) {
    if (item->text != NULL) {
        tow_write_cbor_string(out, TOW_CBOR_TEXT, item->text, strlen(item->text));
        return;
    }
    if (item->label == TOW_SENML_BOOLEAN) {
        tow_write_byte(out, (uint8_t)(CBOR_FALSE + item->magnitude));
        return;
    }
    if (item->exponent != 0) {
        tow_write_byte(out, DECIMAL_FRACTION);
        tow_write_byte(out, TOW_CBOR_ARRAY | 2);
        put_integer(out, item->exponent < 0,
                    (uint32_t)(item->exponent < 0 ? -item->exponent : item->exponent));
    }
    put_integer(out, item->negative, item->magnitude);
}

/* The count goes in front, where one byte was left for it. */
static void put_count(tow_senml *pack) {
    uint8_t head[2];
    tow_writer count;
    tow_writer_init(&count, head, sizeof head);
    tow_write_cbor_head(&count, TOW_CBOR_ARRAY, pack->records);
    if (tow_write_room(&pack->out, count.size - 1) != NULL) {
        memmove(pack->out.data + count.size, pack->out.data + 1, pack->out.size - count.size);
        memcpy(pack->out.data, head, count.size);
    }
}

static void put(tow_senml *pack, const tow_senml_item *item) {
    tow_writer *out = &pack->out;
    if (item->label == TOW_SENML_END) {
        put_count(pack);
        return;
    }
    if (item->label == TOW_SENML_NAME) {
        pack->record_at = out->size;
        tow_write_byte(out, TOW_CBOR_MAP);
    }
    tow_write_byte(out, item->label);
    put_value(out, item);
    if (!out->overflowed) {
        out->data[pack->record_at]++;
    }
}

void tow_senml_start_cbor(tow_senml *pack, uint8_t *buffer, size_t capacity) {
    memset(pack, 0, sizeof *pack);
    pack->format = TOW_SENML_CBOR;
    pack->put = put;
    tow_writer_init(&pack->out, buffer, capacity);
    tow_write_byte(&pack->out, TOW_CBOR_ARRAY);
}
