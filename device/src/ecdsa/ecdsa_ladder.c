/* The sum of the terms in Jacobian coordinates, a position to a step. */
#include "core/task_internal.h"
#include "ecdsa/ecdsa_internal.h"

#define MULTIPLES TOW_MULTIPLES(TOW_LADDER_WIDTH)

tow_status tow_ladder_begin(tow_ecdsa_check *check, tow_status loaded,
                            tow_status (*step)(tow_task *)) {
    if (loaded != TOW_OK && loaded != TOW_PENDING) {
        return tow_task_refuse(&check->task, loaded);
    }
    check->stage = loaded == TOW_OK ? TOW_LADDER_PREPARE : TOW_LADDER_RECOVER;
    tow_task_begin(&check->task, step, NULL);
    return TOW_PENDING;
}

void tow_ladder_prepared(tow_ecdsa_check *check, uint8_t term_count) {
    tow_terms_begin(check, term_count, TOW_LADDER_FIXED_WIDTH, TOW_LADDER_WIDTH);
    check->stage = TOW_LADDER_TABLES;
    check->count = 0;
}

static tow_status recover_key(tow_ecdsa_check *check) {
    tow_status status =
        tow_point_recover_step(tow_ecdsa_curve(check), tow_ecdsa_slot(check, TOW_SLOT_KEY),
                               check->claim->key->point[0] & 1U, check->count++);
    if (status != TOW_OK) {
        return status;
    }
    check->stage = TOW_LADDER_PREPARE;
    return TOW_PENDING;
}

/* The sum's three elements are the scratch space until it starts. */
static tow_status build_tables(tow_ecdsa_check *check) {
    unsigned second = check->count >= TOW_MULTIPLES_STEPS;
    uint32_t *table = tow_ecdsa_slot(check, TOW_SLOT_KEY + second * 2 * MULTIPLES);
    if (!tow_multiples_step(check->field, table, MULTIPLES, tow_ecdsa_slot(check, TOW_SLOT_X),
                            check->count - second * TOW_MULTIPLES_STEPS)) {
        return TOW_ERR_KEY_POINT;
    }
    if (++check->count == check->term_count / 2 * TOW_MULTIPLES_STEPS) {
        memset(tow_ecdsa_slot(check, TOW_SLOT_X), 0, 3 * tow_ecdsa_size(check));
        check->stage = TOW_LADDER_SUM;
    }
    return TOW_PENDING;
}

static tow_status add_position(tow_ecdsa_check *check) {
    uint32_t *sum = tow_ecdsa_slot(check, TOW_SLOT_X);
    uint32_t multiple[2 * TOW_FIELD_MAX_WORDS];
    while (tow_terms_take(check, multiple)) {
        tow_jacobian_add(check->field, sum, multiple);
    }
    if (check->position-- == 0) {
        return TOW_OK;
    }
    tow_jacobian_double(check->field, sum);
    return TOW_PENDING;
}

tow_status tow_ladder_step(tow_ecdsa_check *check) {
    if (check->stage == TOW_LADDER_SUM) {
        return add_position(check);
    }
    return check->stage == TOW_LADDER_TABLES ? build_tables(check) : recover_key(check);
}
