#include <string.h>
#include <tow/platform.h>

void tow_wipe(void *secret, size_t size) {
#ifdef __GNUC__
    memset(secret, 0, size);
    /* Tells the compiler that the zeros are read. */
    __asm__ __volatile__("" : : "r"(secret) : "memory");
#else
    volatile uint8_t *bytes = secret;
    while (size-- > 0) {
        *bytes++ = 0;
    }
#endif
}
