#include "armour.h"

#include <ctype.h>
#include <string.h>

#define DASHES "-----"
#define BEGIN DASHES "BEGIN "
#define END DASHES "END "

char *armour_text(uint8_t *data, size_t size) {
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        if (data[i] != 0 && data[i] < 0x80) {
            data[kept++] = data[i];
        }
    }
    data[kept] = 0;
    return (char *)data;
}

size_t armour_decode_base64(char *text) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t *out = (uint8_t *)text;
    size_t size = 0;
    unsigned pending = 0;
    unsigned pending_bits = 0;
    bool padded = false;
    for (const char *c = text; *c != '\0'; c++) {
        padded = padded || *c == '=';
        if (*c == '=' || isspace((unsigned char)*c)) {
            continue;
        }
        const char *digit = strchr(digits, *c);
        if (digit == NULL || padded) {
            return 0;
        }
        pending = pending << 6 | (unsigned)(digit - digits);
        pending_bits += 6;
        if (pending_bits >= 8) {
            pending_bits -= 8;
            out[size++] = (uint8_t)(pending >> pending_bits);
        }
    }
    return pending_bits == 6 ? 0 : size;
}

/* Ends the string at `mark`, and returns what follows the mark; NULL if there is none. */
static char *cut(char *text, const char *mark) {
    char *found = text != NULL ? strstr(text, mark) : NULL;
    if (found == NULL) {
        return NULL;
    }
    *found = '\0';
    return found + strlen(mark);
}

bool armour_next_block(char **text, pem_block *block) {
    char *label = cut(*text, BEGIN);
    if (label == NULL) {
        return false;
    }
    char *body = cut(label, DASHES);
    char *end_label = cut(body, END);
    *text = cut(end_label, DASHES);
    block->label = label;
    block->body = *text != NULL && strcmp(label, end_label) == 0 ? body : NULL;
    return true;
}
