/* A secret multiple of G, by a signed comb: a column to a step. */
#include "ecdsa/curve_tables.h"
#include "ecdsa/p256_product.h"

#ifdef TOW_SMALL
#define COMB tow_p256_small_comb
enum { TABLES = 1, TEETH = 4 };
#else
#define COMB tow_p256_comb
enum { TABLES = 2, TEETH = 5 };
#endif

enum { ENTRIES = 1 << (TEETH - 1), COLUMNS = (256 + TABLES * TEETH - 1) / (TABLES * TEETH) };

/* Reads the whole table, so that no address depends on the index. */
static void scan(uint32_t *point, const uint32_t *table, unsigned index) {
    memset(point, 0, TOW_P256_POINT_WORDS * sizeof *point);
    for (unsigned entry = 0; entry < ENTRIES; entry++) {
        /* The compiler cannot see that a volatile mask has only two values, and branch on it. */
        volatile uint32_t hidden = 0 - (uint32_t)tow_product_picks(index, entry);
        uint32_t mask = hidden;
        for (uint32_t *word = point; word < point + TOW_P256_POINT_WORDS; word++) {
            *word |= tow_flash_u32(table++) & mask;
        }
    }
}

void tow_comb_begin(tow_p256_product *product, const uint32_t *scalar) {
    tow_product_begin(product, scalar, TABLES * TEETH * COLUMNS);
    product->rounds_left = COLUMNS;
}

int tow_comb_step(tow_p256_product *product) {
    if (product->rounds_left == 0) {
        tow_product_finish(product);
        return 0;
    }
    unsigned column = --product->rounds_left;
    for (unsigned table = 0; table < TABLES; table++) {
        uint32_t point[TOW_P256_POINT_WORDS];
        int negative = 0;
        unsigned index =
            tow_product_digit(product, table * TEETH * COLUMNS + column, TEETH, COLUMNS, &negative);
        scan(point, COMB + table * ENTRIES * TOW_P256_POINT_WORDS, index);
        tow_product_add(product, point, negative);
    }
    if (column > 0) {
        tow_jacobian_double(&tow_field_p256, product->point);
    }
    return 1;
}
