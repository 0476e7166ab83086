/* Binary data saved as text: base64, and PEM (RFC 7468). */
#ifndef POSIX_ARMOUR_H
#define POSIX_ARMOUR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Keeps only a file's ASCII, in place, as a string: that drops a byte-order mark, and reads
 * UTF-16 in either order. `data` needs room for size + 1 bytes.
 */
char *armour_text(uint8_t *data, size_t size);

/* Decodes in place, skipping white space. Returns the size, or 0 if the text is not base64. */
size_t armour_decode_base64(char *text);

typedef struct {
    const char *label;
    char *body; /* NULL if the END line is missing or has another label */
} pem_block;

/* Cuts the next block out of the text, and moves past it. */
bool armour_next_block(char **text, pem_block *block);

#endif
