/* Signatures as a DER SEQUENCE of two INTEGERs. On both curves every length fits in one byte. */
#include <string.h>
#include <tow/ecdsa.h>

enum { INTEGER = 0x02, SEQUENCE = 0x30, HEAD_SIZE = 2, TOP_BIT = 0x80 };

/* A number's bytes, without the zero that DER puts before a top bit. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
} magnitude;

/* Returns the length of the INTEGER at `der`, or 0 if it is negative, padded or cut short. */
static size_t read_integer(magnitude *number, const uint8_t *der, size_t left) {
    if (left <= HEAD_SIZE || der[0] != INTEGER || der[1] == 0 || der[1] > left - HEAD_SIZE ||
        (der[HEAD_SIZE] & TOP_BIT)) {
        return 0;
    }
    size_t padding = der[1] > 1 && der[HEAD_SIZE] == 0;
    number->bytes = der + HEAD_SIZE + padding;
    number->size = der[1] - padding;
    return padding && !(number->bytes[0] & TOP_BIT) ? 0 : (size_t)HEAD_SIZE + der[1];
}

tow_status tow_ecdsa_signature_from_der(uint8_t *signature, tow_curve_id curve, const uint8_t *der,
                                        size_t der_size) {
    size_t size = tow_curve_size(curve);
    if (signature == NULL || der == NULL) {
        return TOW_ERR_ARGUMENT;
    }
    if (size == 0) {
        return TOW_ERR_KEY_CURVE;
    }
    if (der_size < HEAD_SIZE || der[0] != SEQUENCE || (der[1] & TOP_BIT) ||
        der[1] != der_size - HEAD_SIZE) {
        return TOW_ERR_SIGNATURE_FORMAT;
    }
    magnitude r = {NULL, 0}, s = {NULL, 0};
    size_t r_length = read_integer(&r, der + HEAD_SIZE, der[1]);
    size_t s_length = read_integer(&s, der + HEAD_SIZE + r_length, der[1] - r_length);
    if (r_length == 0 || s_length == 0 || r_length + s_length != der[1]) {
        return TOW_ERR_SIGNATURE_FORMAT;
    }
    if (r.size > size || s.size > size) {
        return TOW_ERR_SIGNATURE_RANGE;
    }
    memset(signature, 0, 2 * size);
    memcpy(signature + size - r.size, r.bytes, r.size);
    memcpy(signature + 2 * size - s.size, s.bytes, s.size);
    return TOW_OK;
}

static magnitude trimmed(const uint8_t *bytes, size_t size) {
    magnitude number = {bytes, size};
    while (number.size > 1 && number.bytes[0] == 0) {
        number.bytes++;
        number.size--;
    }
    return number;
}

static size_t integer_length(magnitude number) {
    return HEAD_SIZE + (size_t)(number.bytes[0] >= TOP_BIT) + number.size;
}

static void write_integer(uint8_t *der, magnitude number) {
    size_t length = integer_length(number);
    der[0] = INTEGER;
    der[1] = (uint8_t)(length - HEAD_SIZE);
    der[HEAD_SIZE] = 0;
    memcpy(der + length - number.size, number.bytes, number.size);
}

tow_status tow_ecdsa_signature_to_der(uint8_t *der, size_t capacity, size_t *der_size,
                                      tow_curve_id curve, const uint8_t *signature) {
    size_t size = tow_curve_size(curve);
    if (der == NULL || der_size == NULL || signature == NULL) {
        return TOW_ERR_ARGUMENT;
    }
    if (size == 0) {
        return TOW_ERR_KEY_CURVE;
    }
    magnitude r = trimmed(signature, size), s = trimmed(signature + size, size);
    size_t content = integer_length(r) + integer_length(s);
    if (capacity < HEAD_SIZE + content) {
        return TOW_ERR_BUFFER;
    }
    der[0] = SEQUENCE;
    der[1] = (uint8_t)content;
    write_integer(der + HEAD_SIZE, r);
    write_integer(der + HEAD_SIZE + integer_length(r), s);
    *der_size = HEAD_SIZE + content;
    return TOW_OK;
}
