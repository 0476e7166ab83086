/* The rules of a pack, whatever its encoding. */
#include "sensor/senml_item.h"
#include "sensor/sensor_internal.h"

#define FIRST_ABSOLUTE_TIME (UINT32_C(1) << 28)

enum {
    VALUES = 1 << TOW_SENML_NUMBER | 1 << TOW_SENML_TEXT | 1 << TOW_SENML_BOOLEAN,
    ENDED = 1 << TOW_SENML_END
};

static void add(tow_senml *pack, const tow_senml_item *item) {
    uint8_t field = (uint8_t)(1U << item->label);
    uint8_t rivals = (field & VALUES) ? VALUES : field;
    if (item->label == TOW_SENML_NAME || item->label == TOW_SENML_END) {
        int closes = pack->records > 0 || item->label == TOW_SENML_END;
        pack->invalid |= closes && !(pack->fields & VALUES);
        pack->fields = 0;
    } else {
        pack->invalid |= pack->records == 0 || (pack->fields & (rivals | ENDED));
    }
    if (!pack->invalid) {
        pack->fields |= field;
        pack->put(pack, item);
    }
}

static void add_text(tow_senml *pack, uint8_t label, const char *text) {
    const tow_senml_item item = {label, 0, 0, 0, text};
    pack->invalid |= text == NULL;
    add(pack, &item);
}

static void add_number(tow_senml *pack, uint8_t label, int negative, uint32_t magnitude,
                       int8_t exponent) {
    const tow_senml_item item = {label, negative && magnitude > 0, exponent, magnitude, NULL};
    add(pack, &item);
}

void tow_senml_record(tow_senml *pack, const char *name) {
    pack->invalid |= pack->records == TOW_SENML_MAX_RECORDS || tow_name_size(name, '/', ':') == 0;
    add_text(pack, TOW_SENML_NAME, name);
    pack->records++;
}

void tow_senml_number(tow_senml *pack, int32_t mantissa, int8_t exponent) {
    uint32_t magnitude = mantissa < 0 ? 0 - (uint32_t)mantissa : (uint32_t)mantissa;
    add_number(pack, TOW_SENML_NUMBER, mantissa < 0, magnitude, exponent);
}

void tow_senml_text(tow_senml *pack, const char *text) {
    add_text(pack, TOW_SENML_TEXT, text);
}

void tow_senml_boolean(tow_senml *pack, int value) {
    add_number(pack, TOW_SENML_BOOLEAN, 0, value != 0, 0);
}

void tow_senml_unit(tow_senml *pack, const char *unit) {
    add_text(pack, TOW_SENML_UNIT, unit);
}

void tow_senml_time(tow_senml *pack, uint32_t unix_seconds) {
    pack->invalid |= unix_seconds < FIRST_ABSOLUTE_TIME;
    add_number(pack, TOW_SENML_TIME, 0, unix_seconds, 0);
}

void tow_senml_age(tow_senml *pack, uint32_t seconds) {
    add_number(pack, TOW_SENML_TIME, 1, seconds, 0);
}

tow_status tow_senml_finish(tow_senml *pack) {
    add_number(pack, TOW_SENML_END, 0, 0, 0);
    if (pack->invalid) {
        return TOW_ERR_ARGUMENT;
    }
    return pack->out.overflowed ? TOW_ERR_BUFFER : TOW_OK;
}
