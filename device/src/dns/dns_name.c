#include "dns/dns_name.h"
#include "core/bytes.h"

size_t tow_dns_name_size(const uint8_t *name, size_t available) {
    size_t limit = tow_min_size(available, TOW_DNS_MAX_NAME);
    for (size_t at = 0; at < limit && name[at] <= TOW_DNS_MAX_LABEL; at += name[at] + 1U) {
        if (name[at] == 0) {
            return at + 1;
        }
    }
    return 0;
}

uint8_t tow_dns_count_labels(const uint8_t *name) {
    uint8_t count = 0;
    for (; *name != 0; name += *name + 1) {
        count++;
    }
    return count;
}

const uint8_t *tow_dns_skip_labels(const uint8_t *name, unsigned count) {
    for (; count > 0; count--) {
        name += *name + 1;
    }
    return name;
}

int tow_dns_is_wildcard(const uint8_t *name) {
    return name[0] == 1 && name[1] == '*';
}

int tow_dns_compare_labels(const uint8_t *a, const uint8_t *b) {
    for (unsigned i = 1; i <= *a && i <= *b; i++) {
        int difference = tow_dns_lower(a[i]) - tow_dns_lower(b[i]);
        if (difference != 0) {
            return difference;
        }
    }
    return *a - *b;
}

uint8_t tow_dns_common_labels(const uint8_t *a, const uint8_t *b) {
    unsigned a_labels = tow_dns_count_labels(a);
    unsigned b_labels = tow_dns_count_labels(b);
    unsigned fewer = a_labels < b_labels ? a_labels : b_labels;
    a = tow_dns_skip_labels(a, a_labels - fewer);
    b = tow_dns_skip_labels(b, b_labels - fewer);
    uint8_t common = 0;
    for (; *a != 0; a += *a + 1, b += *b + 1) {
        common = tow_dns_compare_labels(a, b) == 0 ? (uint8_t)(common + 1) : 0;
    }
    return common;
}

void tow_dns_copy_name(uint8_t *out, const uint8_t *name, size_t size) {
    for (size_t i = 0; i < size; i++) {
        out[i] = tow_dns_lower(name[i]);
    }
}

/* Reads one character of a label, which may be \X or \DDD. Returns -1 for a broken escape. */
static int read_character(const char **text) {
    const uint8_t *at = (const uint8_t *)*text;
    if (at[0] != '\\') {
        *text += 1;
        return at[0];
    }
    if (at[1] < '0' || at[1] > '9') {
        *text += at[1] == 0 ? 1 : 2;
        return at[1] == 0 ? -1 : at[1];
    }
    int value = 0;
    for (int i = 1; i <= 3; i++) {
        if (at[i] < '0' || at[i] > '9') {
            return -1;
        }
        value = 10 * value + (at[i] - '0');
    }
    *text += 4;
    return value <= 255 ? value : -1;
}

tow_status tow_dns_name_from_text(uint8_t name[TOW_DNS_MAX_NAME], const char *text) {
    if (text == NULL || text[0] == '\0') {
        return TOW_ERR_DNS_NAME;
    }
    size_t label = 0;
    name[0] = 0;
    if (text[0] == '.' && text[1] == '\0') {
        return TOW_OK;
    }
    while (*text != '\0') {
        size_t at = label + 1;
        while (*text != '\0' && *text != '.') {
            int character = read_character(&text);
            if (character < 0 || at - label > TOW_DNS_MAX_LABEL || at + 1 >= TOW_DNS_MAX_NAME) {
                return TOW_ERR_DNS_NAME;
            }
            name[at++] = tow_dns_lower((uint8_t)character);
        }
        if (at == label + 1) {
            return TOW_ERR_DNS_NAME;
        }
        name[label] = (uint8_t)(at - label - 1);
        label = at;
        text += *text == '.';
    }
    name[label] = 0;
    return TOW_OK;
}

const uint8_t *tow_dns_parse_record(tow_dns_record *record, const uint8_t *at, const uint8_t *end) {
    size_t available = (size_t)(end - at);
    size_t owner_size = tow_dns_name_size(at, available);
    if (owner_size == 0 || available - owner_size < TOW_DNS_RECORD_HEAD) {
        return NULL;
    }
    const uint8_t *head = at + owner_size;
    record->owner = at;
    record->type = tow_load16_be(head);
    record->ttl = tow_load32_be(head + 4);
    record->size = tow_load16_be(head + 8);
    record->data = head + TOW_DNS_RECORD_HEAD;
    int is_whole = record->size <= (size_t)(end - record->data);
    return is_whole && tow_load16_be(head + 2) == TOW_DNS_CLASS_IN ? record->data + record->size
                                                                   : NULL;
}

uint16_t tow_dns_key_tag(const uint8_t *key, size_t size) {
    const uint8_t *end = key + (size & ~(size_t)1);
    uint32_t sum = size % 2 != 0 ? (uint32_t)*end << 8 : 0;
    for (; key != end; key += 2) {
        sum += tow_load16_be(key);
    }
    return (uint16_t)(sum + (sum >> 16));
}

void tow_dns_put_record_head(uint8_t *out, uint16_t type, uint32_t ttl, uint16_t size) {
    tow_store16_be(out, type);
    tow_store16_be(out + 2, TOW_DNS_CLASS_IN);
    tow_store32_be(out + 4, ttl);
    tow_store16_be(out + 8, size);
}
