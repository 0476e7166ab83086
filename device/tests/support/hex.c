#include "support/hex.h"

static unsigned nibble(const char *hex) {
    unsigned digit = (uint8_t)tow_flash_u8(hex);
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

static uint8_t byte_at(const char *hex) {
    return (uint8_t)(nibble(hex) << 4 | nibble(hex + 1));
}

size_t hex_decode(uint8_t *out, const char *hex) {
    size_t size = 0;
    for (; tow_flash_u8(hex) != 0; hex += 2) {
        out[size++] = byte_at(hex);
    }
    return size;
}

int hex_matches(const uint8_t *bytes, const char *hex) {
    for (; tow_flash_u8(hex) != 0; hex += 2) {
        if (*bytes++ != byte_at(hex)) {
            return 0;
        }
    }
    return 1;
}

int is_wiped(const void *memory, size_t size) {
    const uint8_t *bytes = memory;
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}
