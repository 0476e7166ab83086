/* What the SenML writer hands to either encoding. */
#ifndef TOW_SENSOR_SENML_ITEM_H
#define TOW_SENSOR_SENML_ITEM_H

#include "core/writer_internal.h"
#include <tow/senml.h>

/* The labels in CBOR. A name opens a record. */
enum {
    TOW_SENML_NAME = 0,
    TOW_SENML_UNIT = 1,
    TOW_SENML_NUMBER = 2,
    TOW_SENML_TEXT = 3,
    TOW_SENML_BOOLEAN = 4,
    TOW_SENML_TIME = 6,
    TOW_SENML_END = 7 /* of the pack */
};

typedef struct tow_senml_item {
    uint8_t label, negative;
    int8_t exponent;
    uint32_t magnitude;
    const char *text; /* NULL unless the label takes one */
} tow_senml_item;

#endif
