#include "sensor/senml_item.h"

static const char labels[][2] TOW_FLASH = {
    [TOW_SENML_NAME] = {'n'},      [TOW_SENML_UNIT] = {'u'},         [TOW_SENML_NUMBER] = {'v'},
    [TOW_SENML_TEXT] = {'v', 's'}, [TOW_SENML_BOOLEAN] = {'v', 'b'}, [TOW_SENML_TIME] = {'t'}};

static void put_string(tow_writer *out, const char *text) {
    tow_write_byte(out, '"');
    for (; *text != '\0'; text++) {
        uint8_t byte = (uint8_t)*text;
        if (byte < ' ' || byte == '"' || byte == '\\') {
            TOW_WRITE_LITERAL(out, "\\u00");
            tow_write_byte(out, (uint8_t)('0' + byte / 16));
            byte = (uint8_t)(byte % 16 + (byte % 16 < 10 ? '0' : 'a' - 10));
        }
        tow_write_byte(out, byte);
    }
    tow_write_byte(out, '"');
}

static void put_integer(tow_writer *out, int negative, uint32_t magnitude) {
    if (negative) {
        tow_write_byte(out, '-');
    }
    tow_write_decimal(out, magnitude);
}

static void put_value(tow_writer *out, const tow_senml_item *item) {
    if (item->text != NULL) {
        put_string(out, item->text);
    } else if (item->label != TOW_SENML_BOOLEAN) {
        put_integer(out, item->negative, item->magnitude);
    } else if (item->magnitude) {
        TOW_WRITE_LITERAL(out, "true");
    } else {
        TOW_WRITE_LITERAL(out, "false");
    }
    if (item->exponent != 0) {
        tow_write_byte(out, 'e');
        put_integer(out, item->exponent < 0,
                    (uint32_t)(item->exponent < 0 ? -item->exponent : item->exponent));
    }
}

static void put(tow_senml *pack, const tow_senml_item *item) {
    tow_writer *out = &pack->out;
    if (item->label == TOW_SENML_END) {
        TOW_WRITE_LITERAL(out, "}]");
        return;
    }
    if (item->label != TOW_SENML_NAME) {
        tow_write_byte(out, ',');
    } else if (pack->records > 0) {
        TOW_WRITE_LITERAL(out, "},{");
    }
    const char *label = labels[item->label];
    tow_write_byte(out, '"');
    tow_write_flash(out, label, tow_flash_u8(label + 1) == '\0' ? 1 : 2);
    TOW_WRITE_LITERAL(out, "\":");
    put_value(out, item);
}

void tow_senml_start_json(tow_senml *pack, uint8_t *buffer, size_t capacity) {
    memset(pack, 0, sizeof *pack);
    pack->format = TOW_SENML_JSON;
    pack->put = put;
    tow_writer_init(&pack->out, buffer, capacity);
    TOW_WRITE_LITERAL(&pack->out, "[{");
}
