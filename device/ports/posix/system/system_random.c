#define _DEFAULT_SOURCE
#include "system_random.h"

#include <sys/random.h>
#include <unistd.h>

enum { GETENTROPY_LIMIT = 256 };

static int fill(void *context, uint8_t *out, size_t size) {
    (void)context;
    for (size_t at = 0; at < size; at += GETENTROPY_LIMIT) {
        const size_t left = size - at;
        if (getentropy(out + at, left < GETENTROPY_LIMIT ? left : GETENTROPY_LIMIT) != 0) {
            return -1;
        }
    }
    return 0;
}

const tow_random system_random = {NULL, fill};
