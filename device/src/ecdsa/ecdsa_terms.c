/*
 * The signed digits of the scalars, as docs/wire-formats.md defines them. They are found from the
 * top down as the sum needs them, so none is stored.
 */
#include "ecdsa/ecdsa_internal.h"

static size_t scalar_size(const tow_ecdsa_check *check) {
    return check->term_count == 2 ? tow_ecdsa_size(check) : tow_ecdsa_size(check) / 2;
}

static int bit_at(const uint8_t *scalar, int position) {
    return position >= 0 && (scalar[(unsigned)position / 8] >> ((unsigned)position % 8) & 1);
}

/* Moves a term to its first digit at or below `position`, where the scalar's bit is `sign`. */
static void seek(tow_ecdsa_term *term, const uint8_t *scalar, int position, int sign) {
    while (position >= 0 && bit_at(scalar, position - 1) == sign) {
        position--;
    }
    if (position >= 0) {
        /* The window's differences add up to its bits in two's complement, plus the bit below. */
        int digit = -sign;
        for (uint8_t taken = 1; taken < term->width && position > 0; taken++) {
            digit = 2 * digit + bit_at(scalar, --position);
        }
        for (digit += bit_at(scalar, position - 1); digit % 2 == 0; digit /= 2) {
            position++;
        }
        term->digit = (int8_t)digit;
    }
    term->position = (int16_t)position;
}

void tow_terms_begin(tow_ecdsa_check *check, uint8_t count, uint8_t fixed_width, uint8_t width) {
    check->term_count = count;
    size_t size = scalar_size(check);
    check->position = (int16_t)(8 * size);
    for (size_t i = 0; i < count; i++) {
        check->terms[i].width = i < count / 2U ? fixed_width : width;
        seek(&check->terms[i], (const uint8_t *)check->work + i * size, check->position, 0);
    }
}

static void copy_multiple(const tow_ecdsa_check *check, uint32_t *point, size_t index) {
    const tow_ecdsa_term *term = &check->terms[index];
    size_t fixed_count = check->term_count / 2U;
    size_t entry = (size_t)(term->digit < 0 ? -term->digit : term->digit) / 2;
    size_t size = 2 * tow_ecdsa_size(check);

    if (index < fixed_count) {
        const uint32_t *table = tow_flash_pointer(const uint32_t *, &check->scheme->fixed[index]);
        tow_flash_copy(point, table + 2 * entry * check->words, size);
    } else {
        entry += (index - fixed_count) * TOW_MULTIPLES(term->width);
        tow_copy((uint8_t *)point, (uint8_t *)tow_ecdsa_slot(check, TOW_SLOT_KEY + 2 * entry),
                 size);
    }
    if (term->digit < 0) {
        tow_field_negate(check->field, point + check->words, point + check->words);
    }
}

int tow_terms_take(tow_ecdsa_check *check, uint32_t *point) {
    int position = check->position;
    for (size_t i = 0; i < check->term_count; i++) {
        if (check->terms[i].position == position) {
            const uint8_t *scalar = (const uint8_t *)check->work + i * scalar_size(check);
            copy_multiple(check, point, i);
            seek(&check->terms[i], scalar, position - 1, bit_at(scalar, position - 1));
            return 1;
        }
    }
    return 0;
}
