#include "math/bignum_divide.h"

/* Divides 2^112 - 1 by the two words, bit by bit, and leaves out the leading one. */
void tow_bignum_reciprocal(uint16_t reciprocal[3], uint32_t top, uint32_t next) {
    uint64_t divisor = (uint64_t)top << 32 | next;
    uint64_t rest = ~divisor;
    for (unsigned part = 0; part < 3; part++) {
        unsigned bits = 0;
        for (unsigned i = 0; i < 16; i++) {
            unsigned overflow = (unsigned)(rest >> 63);
            rest = rest << 1 | 1;
            bits <<= 1;
            if (overflow || rest >= divisor) {
                rest -= divisor;
                bits |= 1;
            }
        }
        reciprocal[part] = (uint16_t)bits;
    }
}
