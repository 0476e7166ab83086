/* NOR flash that misbehaves on request. Programming only clears bits, and erasing only sets them.
 */
#ifndef TOW_TESTS_FLASH_EMULATOR_H
#define TOW_TESTS_FLASH_EMULATOR_H

#include <tow/platform.h>

#define FLASH_MAX_SIZE 1024
#define FLASH_MAX_PAGES 16

typedef struct {
    tow_storage storage;
    uint8_t cells[FLASH_MAX_SIZE];

    /* The power fails during this write or erase from now, and tears it; 0 for never. */
    uint32_t cut_countdown;
    int powered; /* while 0, every call fails and changes nothing */
    /* One in this many writes and erases does nothing, yet reports success; 0 for none. */
    uint32_t lose_one_in;
    /* A page erased more often than this gets bits that stick; 0 for no wear. */
    uint32_t endurance;

    uint32_t seed, writes, cuts, misuses;
    uint32_t erasures[FLASH_MAX_PAGES];
} flash_emulator;

/* Blank, powered and well-behaved. */
void flash_emulator_init(flash_emulator *flash, uint32_t page_size, uint16_t page_count,
                         uint32_t seed);

#endif
