/* Decides whether a downloaded image, with its hint after it, may be installed. */
#include "board.h"

#define FLAG_NON_BOOTABLE 0x10U

static tow_status verify_update(tow_image_info *info) {
    uint8_t piece[256];
    uint32_t work[TOW_ECDSA_WORK_WORDS(256)];
    tow_sha256 state;
    const tow_hash hash = tow_sha256_engine(&state);
    const tow_region *slot = board_update_slot();
    const tow_image_input input = {slot, slot, &hash, piece, sizeof piece};
    /* With `unaided` in the set, a missing or bad hint costs only time. */
    const tow_ecdsa_options options = {TOW_ECDSA_AUTO, NULL, work, sizeof work / sizeof *work};

    tow_image_p256 check;
    tow_status status = tow_image_p256_start(&check, &input, board_signer_key(), &options);
    while (status == TOW_PENDING) {
        board_feed_watchdog();
        status = tow_task_step(&check.image.task);
    }
    return status == TOW_OK ? tow_image_describe(info, &check.image) : status;
}

int main(void) {
    tow_image_info info;
    const tow_status status = verify_update(&info);
    if (status != TOW_OK) {
        return board_discard_update(tow_status_text(status));
    }
    /* A signature shows who made an image, not that it is the one to run. */
    if (info.security_counter < board_security_counter()) {
        return board_discard_update("the image is older than one that has run");
    }
    if ((info.flags & FLAG_NON_BOOTABLE) != 0) {
        return board_discard_update("the image is not meant to boot");
    }
    return board_accept_update(&info);
}
