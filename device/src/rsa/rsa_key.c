#include "rsa/rsa_internal.h"

#define DEFAULT_MIN_BITS 2048
#define LOWEST_MIN_BITS 1024

static const uint8_t *skip_zeros(const uint8_t *number, size_t *size) {
    while (*size > 0 && *number == 0) {
        number++;
        --*size;
    }
    return number;
}

/* Returns (e - 1) / 2, or 0 for an exponent outside the limits. */
static uint32_t read_half_exponent(const uint8_t *e, size_t size) {
    e = skip_zeros(e, &size);
    if (size == 0 || size > 5 || (size == 5 && e[0] > 1) || e[size - 1] % 2 == 0) {
        return 0;
    }
    uint32_t high = 0;
    while (--size > 0) {
        high = high << 8 | *e++;
    }
    return high << 7 | (uint32_t)(*e >> 1);
}

unsigned tow_rsa_bits(const tow_rsa_power *power) {
    unsigned bits = 8U * power->size;
    for (unsigned top = power->n[0]; top < 0x80; top *= 2) {
        bits--;
    }
    return bits;
}

tow_status tow_rsa_key_read(tow_rsa_power *power, const tow_rsa_key *key) {
    if (key == NULL || key->n == NULL || key->e == NULL) {
        return TOW_ERR_ARGUMENT;
    }
    unsigned min_bits = key->min_bits == 0 ? DEFAULT_MIN_BITS : key->min_bits;
    if (min_bits < LOWEST_MIN_BITS) {
        return TOW_ERR_ARGUMENT;
    }
    size_t size = key->n_size;
    power->n = skip_zeros(key->n, &size);
    power->size = (uint16_t)size;
    if (size == 0 || size > TOW_RSA_MAX_SIZE || tow_rsa_bits(power) < min_bits) {
        return TOW_ERR_KEY_SIZE;
    }
    if (power->n[size - 1] % 2 == 0) {
        return TOW_ERR_KEY_MODULUS;
    }
    power->half_exponent = read_half_exponent(key->e, key->e_size);
    return power->half_exponent == 0 ? TOW_ERR_KEY_EXPONENT : TOW_OK;
}

int tow_rsa_below_modulus(const tow_rsa_power *power, const uint8_t *number) {
    for (size_t i = 0; i < power->size; i++) {
        if (number[i] != power->n[i]) {
            return number[i] < power->n[i];
        }
    }
    return 0;
}

/* An odd f divides 2h + 1 exactly when h mod f is (f - 1) / 2. */
static unsigned smallest_factor(uint32_t half_exponent) {
    /* Nearly every key has this prime, and the search is slow on a core that cannot divide. */
    if (half_exponent == 65537UL / 2) {
        return 0;
    }
    for (unsigned factor = 3; factor <= 255; factor += 2) {
        if (half_exponent % factor == factor / 2) {
            return factor;
        }
    }
    return 0;
}

tow_status tow_rsa_keep_factor(tow_rsa_power *power) {
    power->half_exponent = smallest_factor(power->half_exponent) / 2;
    return power->half_exponent == 0 ? TOW_ERR_MODE : TOW_OK;
}

tow_status tow_rsa_keep_cofactor(tow_rsa_power *power) {
    unsigned factor = smallest_factor(power->half_exponent);
    power->half_exponent = factor == 0 ? 0 : power->half_exponent / factor;
    return power->half_exponent == 0 ? TOW_ERR_MODE : TOW_OK;
}

tow_status tow_rsa_key_inspect(tow_rsa_key_info *info, const tow_rsa_key *key) {
    tow_rsa_power power;
    tow_status status = tow_rsa_key_read(&power, key);
    if (status == TOW_OK) {
        info->bits = (uint16_t)tow_rsa_bits(&power);
        info->size = power.size;
        info->factor = (uint8_t)smallest_factor(power.half_exponent);
        info->exponent_is_factor = power.half_exponent == info->factor / 2U;
    }
    return status;
}
