/* The context is the region's address in the EEPROM, which avr-libc takes as a pointer. */
#include <tow/storage.h>

#ifdef __AVR__
#include <avr/eeprom.h>

#define PAGE_SIZE 16

static uint8_t *cell(void *region, uint32_t offset) {
    return (uint8_t *)region + (size_t)offset;
}

static int read_cells(void *region, uint32_t offset, uint8_t *out, size_t size) {
    eeprom_read_block(out, cell(region, offset), size);
    return 0;
}

static int program_cells(void *region, uint32_t offset, const uint8_t *data, size_t size) {
    eeprom_write_block(data, cell(region, offset), size);
    eeprom_busy_wait();
    return 0;
}

static int erase_page(void *region, uint32_t offset) {
    uint8_t *at = cell(region, offset);
    for (uint8_t left = PAGE_SIZE; left > 0; left--) {
        eeprom_write_byte(at++, 0xFF);
    }
    eeprom_busy_wait();
    return 0;
}

tow_status tow_storage_eeprom(tow_storage *storage, uint16_t address, uint16_t size) {
    storage->context = (void *)address;
    storage->read = read_cells;
    storage->program = program_cells;
    storage->erase = erase_page;
    storage->page_size = PAGE_SIZE;
    storage->page_count = 0;
    if (size < PAGE_SIZE || size > E2END + 1U || address > E2END + 1U - size) {
        return TOW_ERR_ARGUMENT;
    }
    storage->page_count = size / PAGE_SIZE;
    return TOW_OK;
}
#endif
