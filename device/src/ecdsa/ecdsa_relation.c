/*
 * What both hints claim: t G + w Q - v R = O. With v != 0, w s = v r and t s = v z, dividing by v
 * gives R = (z/s) G + (r/s) Q, and R is built from r. So the signature is good if the sum holds.
 */
#include "ecdsa/ecdsa_internal.h"

enum { NEGATIVE_W = 1, LARGE_X = 2 };

tow_status tow_relation_take(tow_task *task, const uint8_t *piece, size_t size) {
    const tow_ecdsa_check *check = (tow_ecdsa_check *)task;
    uint8_t *end = (uint8_t *)check->work + tow_relation_size(check) - task->hint_left;
    tow_copy(end - size, piece, size);
    return TOW_PENDING;
}

/* Loads `size` little-endian bytes. */
static void load_scalar(const tow_ecdsa_check *check, uint32_t *out, const uint32_t *bytes,
                        size_t size) {
    tow_field_set(check->field, out, 0);
    tow_copy((uint8_t *)out, (const uint8_t *)bytes, size);
    tow_ecdsa_swap_order(out, check->words);
}

/* Whether left * s = v * right, with s and v in the sum's y and z. Spoils both arguments. */
static int in_proportion(const tow_ecdsa_check *check, uint32_t *left, uint32_t *right) {
    const tow_field *order = tow_curve_order(tow_ecdsa_curve(check));
    tow_field_multiply(order, left, left, tow_ecdsa_slot(check, TOW_SLOT_Y));
    tow_field_multiply(order, right, right, tow_ecdsa_slot(check, TOW_SLOT_Z));
    return tow_field_equal(order, left, right);
}

static tow_status check_scalars(const tow_ecdsa_check *check, uint32_t flags, uint32_t *right) {
    const tow_field *order = tow_curve_order(tow_ecdsa_curve(check));
    size_t size = tow_ecdsa_size(check);
    const uint32_t *halves = tow_ecdsa_slot(check, 1);
    uint32_t *left = tow_ecdsa_slot(check, TOW_SLOT_X), *v = tow_ecdsa_slot(check, TOW_SLOT_Z);

    tow_field_load(order, tow_ecdsa_slot(check, TOW_SLOT_Y), check->claim->signature + size);
    load_scalar(check, v, halves + check->words / 2, size / 2);
    load_scalar(check, left, check->work, size);
    if (!tow_field_contains(order, left)) {
        return TOW_ERR_HINT_RANGE;
    }
    tow_ecdsa_load_digest(check, right);
    if (tow_field_is_zero(order, v) || !in_proportion(check, left, right)) {
        return TOW_ERR_HINT_REJECTED;
    }
    load_scalar(check, left, halves, size / 2);
    if (flags & NEGATIVE_W) {
        tow_field_negate(order, left, left);
    }
    tow_field_load(order, right, check->claim->signature);
    return in_proportion(check, left, right) ? TOW_PENDING : TOW_ERR_HINT_REJECTED;
}

tow_status tow_relation_check(tow_ecdsa_check *check, uint32_t *r_table) {
    const tow_field *field = check->field;
    uint32_t *key_y = tow_ecdsa_slot(check, TOW_SLOT_KEY + 1), *r_y = r_table + check->words;
    uint32_t flags = tow_load32_le((const uint8_t *)tow_ecdsa_slot(check, TOW_SLOT_Y));

    load_scalar(check, r_y, tow_ecdsa_slot(check, TOW_SLOT_X), tow_ecdsa_size(check));
    if (flags > (NEGATIVE_W | LARGE_X) || !tow_field_contains(field, r_y) ||
        !tow_ecdsa_load_x(check, r_table, (flags & LARGE_X) != 0)) {
        return TOW_ERR_HINT_RANGE;
    }
    if (!tow_curve_contains(tow_ecdsa_curve(check), r_table)) {
        return TOW_ERR_HINT_REJECTED;
    }
    tow_field_negate(field, r_y, r_y);
    if (flags & NEGATIVE_W) {
        tow_field_negate(field, key_y, key_y);
    }
    return check_scalars(check, flags, r_y + check->words); /* the table's next entry is free */
}
