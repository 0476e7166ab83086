#include "sensor/sensor_internal.h"

enum { CHECKED_SIZE = TOW_IDENTITY_SIZE + 3, DIGITS = CHECKED_SIZE * 8 / 5, DIGITS_PER_DASH = 8 };
enum { NO_DIGIT = 32 };

static const char alphabet[] TOW_FLASH = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

void tow_identity_of(uint8_t identity[TOW_IDENTITY_SIZE], const tow_piece *key,
                     const tow_piece *extra) {
    tow_sha256 hash;
    tow_writer tag;
    tow_writer_init(&tag, identity, TOW_IDENTITY_SIZE);
    TOW_WRITE_LITERAL(&tag, "towrope identity 1");
    tow_sha256_start(&hash);
    tow_sha256_update(&hash, tag.data, tag.size);
    tow_sha256_update(&hash, key->data, key->size);
    if (extra != NULL && extra->size > 0) {
        tow_sha256_update(&hash, extra->data, extra->size);
    }
    tow_sha256_finish(&hash, identity);
}

/* OpenPGP's CRC-24. */
static void checksum(uint8_t out[3], const uint8_t *identity) {
    uint32_t crc = UINT32_C(0xB704CE00);
    for (size_t i = 0; i < TOW_IDENTITY_SIZE; i++) {
        crc ^= (uint32_t)identity[i] << 24;
        for (int bit = 0; bit < 8; bit++) {
            crc = crc << 1 ^ (crc >> 31 ? UINT32_C(0x864CFB00) : 0);
        }
    }
    out[0] = (uint8_t)(crc >> 24);
    tow_store16_be(out + 1, (uint16_t)(crc >> 8));
}

/* Reads one byte beyond the digit's own. */
static char digit_at(const uint8_t *bytes, unsigned position) {
    unsigned bit = 5 * position;
    return (char)tow_flash_u8(alphabet + (tow_load16_be(bytes + bit / 8) >> (11 - bit % 8) & 31));
}

void tow_identity_text(char text[TOW_IDENTITY_TEXT_SIZE],
                       const uint8_t identity[TOW_IDENTITY_SIZE]) {
    uint8_t checked[CHECKED_SIZE + 1] = {0};
    memcpy(checked, identity, TOW_IDENTITY_SIZE);
    checksum(checked + TOW_IDENTITY_SIZE, identity);
    for (unsigned i = 0; i < DIGITS; i++) {
        if (i > 0 && i % DIGITS_PER_DASH == 0) {
            *text++ = '-';
        }
        *text++ = digit_at(checked, i);
    }
    *text = '\0';
}

void tow_identity_short(char name[TOW_IDENTITY_SHORT_SIZE],
                        const uint8_t identity[TOW_IDENTITY_SIZE]) {
    for (unsigned i = 0; i < TOW_IDENTITY_SHORT_SIZE - 1; i++) {
        *name++ = digit_at(identity, i);
    }
    *name = '\0';
}

void tow_write_short_name(tow_writer *out, const uint8_t *identity) {
    char name[TOW_IDENTITY_SHORT_SIZE];
    tow_identity_short(name, identity);
    tow_write(out, name, sizeof name - 1);
}

static unsigned digit_value(uint8_t typed) {
    unsigned letter = typed >= 'a' && typed <= 'z' ? typed - (unsigned)('a' - 'A') : typed;
    if (letter == 'O' || letter == 'I' || letter == 'L') {
        return letter != 'O';
    }
    unsigned value = 0;
    while (value < NO_DIGIT && (uint8_t)tow_flash_u8(alphabet + value) != letter) {
        value++;
    }
    return value;
}

tow_status tow_identity_parse(uint8_t identity[TOW_IDENTITY_SIZE], const char *text) {
    uint8_t checked[CHECKED_SIZE + 1] = {0};
    uint8_t expected[3];
    unsigned bit = 0;
    for (; *text != '\0'; text++) {
        if (*text == '-' || *text == ' ' || (*text >= '\t' && *text <= '\r')) {
            continue;
        }
        unsigned value = digit_value((uint8_t)*text);
        if (value == NO_DIGIT || bit == 5 * DIGITS) {
            return TOW_ERR_IDENTITY;
        }
        uint8_t *pair = checked + bit / 8;
        tow_store16_be(pair, (uint16_t)(tow_load16_be(pair) | value << (11 - bit % 8)));
        bit += 5;
    }
    checksum(expected, checked);
    if (bit != 5 * DIGITS || memcmp(expected, checked + TOW_IDENTITY_SIZE, sizeof expected) != 0) {
        return TOW_ERR_IDENTITY;
    }
    memcpy(identity, checked, TOW_IDENTITY_SIZE);
    return TOW_OK;
}

static int is_group_of(const tow_piece *members, const uint8_t *member) {
    int found = 0;
    if (members->size % TOW_IDENTITY_SIZE != 0 ||
        members->size / TOW_IDENTITY_SIZE > TOW_GROUP_MAX_MEMBERS) {
        return 0;
    }
    for (size_t at = 0; at < members->size; at += TOW_IDENTITY_SIZE) {
        const uint8_t *each = members->data + at;
        if (at > 0 && memcmp(each - TOW_IDENTITY_SIZE, each, TOW_IDENTITY_SIZE) >= 0) {
            return 0;
        }
        found |= memcmp(each, member, TOW_IDENTITY_SIZE) == 0;
    }
    return found;
}

tow_status tow_group_identity(uint8_t identity[TOW_IDENTITY_SIZE], const tow_piece *members,
                              const uint8_t member[TOW_IDENTITY_SIZE]) {
    tow_sha256 hash;
    tow_writer head;
    if (!is_group_of(members, member)) {
        return TOW_ERR_GROUP;
    }
    tow_writer_init(&head, identity, TOW_IDENTITY_SIZE);
    TOW_WRITE_LITERAL(&head, "towrope group 1\0");
    tow_write_byte(&head, (uint8_t)(members->size / TOW_IDENTITY_SIZE));
    tow_sha256_start(&hash);
    tow_sha256_update(&hash, head.data, head.size);
    tow_sha256_update(&hash, members->data, members->size);
    tow_sha256_finish(&hash, identity);
    return TOW_OK;
}
