/* A board for trying the example: standard input holds the key's 65 bytes, and then the slot. */
#include "board.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { POINT_SIZE = 65, SLOT_SIZE = 256 * 1024, SECURITY_COUNTER = 5 };

static uint8_t flash[POINT_SIZE + SLOT_SIZE];
static unsigned long watchdog_feeds;

static int read_slot(void *context, uint32_t offset, uint8_t *out, size_t size) {
    memcpy(out, (const uint8_t *)context + offset, size);
    return 0;
}

const tow_region *board_update_slot(void) {
    static const tow_region slot = {flash + POINT_SIZE, read_slot, SLOT_SIZE};
    const size_t size = fread(flash, 1, sizeof flash, stdin);
    memset(flash + size, 0xFF, sizeof flash - size);
    return &slot;
}

const tow_ecdsa_key *board_signer_key(void) {
    static const tow_ecdsa_key key = {TOW_P256, flash, POINT_SIZE};
    return &key;
}

uint32_t board_security_counter(void) {
    return SECURITY_COUNTER;
}

void board_feed_watchdog(void) {
    watchdog_feeds++;
}

int board_accept_update(const tow_image_info *info) {
    printf("installing %u.%u.%u+%" PRIu32 " after %lu steps\n", info->major, info->minor,
           info->revision, info->build, watchdog_feeds);
    return 0;
}

int board_discard_update(const char *cause) {
    printf("discarded: %s\n", cause);
    return 1;
}
