/*
 * Writing a SenML pack (RFC 8428) in CBOR or JSON, with integers only: 21.5 is 215 and -1.
 *
 * Start, then for each record name it and add its fields, each at most once, then finish. Errors
 * stick, so only the finish needs checking. Texts are UTF-8. Only the encoding used is linked.
 */
#ifndef TOW_SENML_H
#define TOW_SENML_H

#include <tow/status.h>
#include <tow/writer.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The content formats. */
#define TOW_SENML_JSON 110
#define TOW_SENML_CBOR 112

/* In one pack. */
#define TOW_SENML_MAX_RECORDS 255

struct tow_senml_item;

typedef struct tow_senml {
    tow_writer out; /* out.data and out.size are the pack, once it is finished */
    uint8_t format;
    /* Private. */
    void (*put)(struct tow_senml *pack, const struct tow_senml_item *item);
    size_t record_at;
    uint8_t records, fields, invalid;
} tow_senml;

void tow_senml_start_cbor(tow_senml *pack, uint8_t *buffer, size_t capacity);
void tow_senml_start_json(tow_senml *pack, uint8_t *buffer, size_t capacity);

/* Opens a record. A name has letters, digits and -:./_ and starts with a letter or digit. */
void tow_senml_record(tow_senml *pack, const char *name);

/* A record has one of these three. The number is mantissa * 10^exponent. */
void tow_senml_number(tow_senml *pack, int32_t mantissa, int8_t exponent);
void tow_senml_text(tow_senml *pack, const char *text);
void tow_senml_boolean(tow_senml *pack, int value);

void tow_senml_unit(tow_senml *pack, const char *unit);

/* When the record was measured: in Unix seconds from 2^28, or so many seconds before now. */
void tow_senml_time(tow_senml *pack, uint32_t unix_seconds);
void tow_senml_age(tow_senml *pack, uint32_t seconds);

/* TOW_ERR_BUFFER if it did not fit, and TOW_ERR_ARGUMENT if it breaks a rule above. */
tow_status tow_senml_finish(tow_senml *pack);

#ifdef __cplusplus
}
#endif
#endif
