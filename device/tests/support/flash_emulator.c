#include "support/flash_emulator.h"
#include "support/check.h"
#include <string.h>

static int one_in(flash_emulator *flash, uint32_t odds) {
    return odds != 0 && seeded_word(&flash->seed) % odds == 0;
}

static int usable(flash_emulator *flash, uint32_t offset, size_t size, uint32_t alignment) {
    if (offset % alignment != 0 || size % alignment != 0 ||
        offset + size > flash->storage.page_size * flash->storage.page_count) {
        flash->misuses++;
        return 0;
    }
    return flash->powered;
}

/* Which bits of byte `index` a torn operation reaches: a head, a tail, a scatter, none or all. */
static uint8_t torn_bits(flash_emulator *flash, uint32_t tear, size_t index, size_t size) {
    size_t edge = (size_t)((tear >> 8) % size);
    switch (tear % 5) {
    case 0:
        return index < edge ? 0xFF : 0;
    case 1:
        return index >= edge ? 0xFF : 0;
    case 2:
        return (uint8_t)seeded_word(&flash->seed);
    default:
        return tear % 5 == 3 ? 0 : 0xFF;
    }
}

/* Programs `data`, or erases if that is NULL. */
static int change(flash_emulator *flash, uint32_t offset, const uint8_t *data, size_t size) {
    uint32_t tear = seeded_word(&flash->seed);
    int worn = flash->endurance != 0 &&
               flash->erasures[offset / flash->storage.page_size] > flash->endurance;
    if (flash->cut_countdown != 0 && --flash->cut_countdown == 0) {
        flash->powered = 0;
        flash->cuts++;
    } else if (one_in(flash, flash->lose_one_in)) {
        return 0;
    }
    for (size_t i = 0; i < size; i++) {
        uint8_t reached = flash->powered ? 0xFF : torn_bits(flash, tear, i, size);
        if (worn && one_in(flash, 40)) {
            reached &= (uint8_t)seeded_word(&flash->seed);
        }
        uint8_t *cell = &flash->cells[offset + i];
        *cell = (uint8_t)(data == NULL ? *cell | reached : *cell & (data[i] | ~reached));
    }
    return !flash->powered;
}

static int read_cells(void *context, uint32_t offset, uint8_t *out, size_t size) {
    flash_emulator *flash = context;
    if (!usable(flash, offset, size, 1)) {
        return 1;
    }
    memcpy(out, flash->cells + offset, size);
    return 0;
}

static int program_cells(void *context, uint32_t offset, const uint8_t *data, size_t size) {
    flash_emulator *flash = context;
    if (!usable(flash, offset, size, 16)) {
        return 1;
    }
    for (size_t i = 0; i < size; i++) {
        flash->misuses += flash->cells[offset + i] != 0xFF;
    }
    flash->writes++;
    return change(flash, offset, data, size);
}

static int erase_page(void *context, uint32_t offset) {
    flash_emulator *flash = context;
    uint32_t page_size = flash->storage.page_size;
    if (!usable(flash, offset, (size_t)page_size, page_size)) {
        return 1;
    }
    flash->erasures[offset / page_size]++;
    return change(flash, offset, NULL, (size_t)page_size);
}

void flash_emulator_init(flash_emulator *flash, uint32_t page_size, uint16_t page_count,
                         uint32_t seed) {
    memset(flash, 0, sizeof *flash);
    memset(flash->cells, 0xFF, sizeof flash->cells);
    flash->storage =
        (tow_storage){flash, read_cells, program_cells, erase_page, page_size, page_count};
    flash->powered = 1;
    flash->seed = seed;
}
