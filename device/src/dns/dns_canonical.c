#include "dns/dns_canonical.h"
#include "core/bytes.h"
#include "core/flash.h"
#include "dns/dns_name.h"

enum { TYPE_NAPTR = 35, TYPE_A6 = 38 };

/* The types whose names are put in lower case: the type, the offset of its names, their count. */
static const uint8_t layouts[][3] TOW_FLASH = {
    {2, 0, 1},   /* NS */
    {3, 0, 1},   /* MD */
    {4, 0, 1},   /* MF */
    {5, 0, 1},   /* CNAME */
    {6, 0, 2},   /* SOA */
    {7, 0, 1},   /* MB */
    {8, 0, 1},   /* MG */
    {9, 0, 1},   /* MR */
    {12, 0, 1},  /* PTR */
    {14, 0, 2},  /* MINFO */
    {15, 2, 1},  /* MX */
    {17, 0, 2},  /* RP */
    {18, 2, 1},  /* AFSDB */
    {21, 2, 1},  /* RT */
    {24, 18, 1}, /* SIG */
    {26, 2, 2},  /* PX */
    {30, 0, 1},  /* NXT */
    {33, 6, 1},  /* SRV */
    {35, 4, 1},  /* NAPTR, after three strings */
    {36, 2, 1},  /* KX */
    {38, 1, 1},  /* A6, after part of an address */
    {39, 0, 1},  /* DNAME */
};

typedef struct {
    size_t from, to;
} span;

static size_t skip_variable_fields(const tow_dns_record *record, size_t offset) {
    if (record->type == TYPE_A6 && record->size > 0 && record->data[0] <= 128) {
        return offset + (128U - record->data[0] + 7) / 8;
    }
    for (int i = 0; record->type == TYPE_NAPTR && i < 3 && offset < record->size; i++) {
        offset += record->data[offset] + 1U;
    }
    return offset;
}

static span find_names(const tow_dns_record *record) {
    span names = {0, 0};
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        if (tow_flash_u8(&layouts[i][0]) != record->type) {
            continue;
        }
        names.from = names.to = skip_variable_fields(record, tow_flash_u8(&layouts[i][1]));
        for (unsigned left = tow_flash_u8(&layouts[i][2]); left > 0 && names.to < record->size;
             left--) {
            names.to += tow_dns_name_size(record->data + names.to, record->size - names.to);
        }
    }
    return names;
}

static uint8_t byte_at(const tow_dns_record *record, span names, size_t offset) {
    uint8_t byte = record->data[offset];
    return offset >= names.from && offset < names.to ? tow_dns_lower(byte) : byte;
}

void tow_dns_canonical_data(uint8_t *out, const tow_dns_record *record, size_t offset,
                            size_t size) {
    span names = find_names(record);
    for (size_t i = 0; i < size; i++) {
        out[i] = byte_at(record, names, offset + i);
    }
}

int tow_dns_canonical_order(const tow_dns_record *a, const tow_dns_record *b) {
    span a_names = find_names(a);
    span b_names = find_names(b);
    for (size_t i = 0; i < tow_min_size(a->size, b->size); i++) {
        int difference = byte_at(a, a_names, i) - byte_at(b, b_names, i);
        if (difference != 0) {
            return difference;
        }
    }
    return (a->size > b->size) - (a->size < b->size);
}
