/* What the update check needs from a board. */
#ifndef BOARD_H
#define BOARD_H

#include <tow/image.h>

/* Where the download went, and the key that was built in (see `towrope export`). */
const tow_region *board_update_slot(void);
const tow_ecdsa_key *board_signer_key(void);

/* The highest security counter of any image that has run. */
uint32_t board_security_counter(void);

void board_feed_watchdog(void);

/* Each ends the program: by marking the slot for a swap and resetting, or by erasing it. */
int board_accept_update(const tow_image_info *info);
int board_discard_update(const char *cause);

#endif
