#include "math/field.h"

#define BITS_PER_STEP 16

static int modulus_bit(const tow_field *field, unsigned bit) {
    return (int)(tow_flash_u32(&tow_field_modulus(field)[bit / 32]) >> (bit % 32)) & 1;
}

/*
 * The root is a^((p + 1) / 4). Adding 1 to p clears its low run of ones and sets the bit above
 * them. In both primes that run is whole words long.
 */
static int exponent_bit(const tow_field *field, unsigned bit) {
    unsigned run = 0;
    while (modulus_bit(field, run)) {
        run += 32;
    }
    return bit == run || (bit > run && modulus_bit(field, bit));
}

int tow_field_root_step(const tow_field *field, uint32_t *root, const uint32_t *a, unsigned step) {
    unsigned bit = 32 * (unsigned)tow_field_words(field) - BITS_PER_STEP * step;
    if (step == 0) {
        tow_field_set(field, root, 1);
    }
    for (unsigned done = 0; done < BITS_PER_STEP && bit > 2; done++) {
        tow_field_square(field, root, root);
        if (exponent_bit(field, --bit)) {
            tow_field_multiply(field, root, root, a);
        }
    }
    return bit > 2;
}
