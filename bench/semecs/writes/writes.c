/* Counts what signing writes to an emulated flash. */
#include "support/flash_emulator.h"
#include "support/semecs_keys.h"
#include <stdio.h>

static int report(const char *name, uint32_t count, int resets) {
    static flash_emulator key_flash, flash;
    static tow_semecs signer;
    uint8_t key[TOW_SEMECS_KEY_SIZE];
    uint8_t signature[TOW_SEMECS_SIGNATURE_SIZE];
    flash_emulator_init(&key_flash, 512, 1, 1);
    flash_emulator_init(&flash, 512, 2, 1);
    semecs_key_make(key, 1, count);
    int sound = tow_semecs_install(&signer, key, &key_flash.storage, &flash.storage) == TOW_OK;
    uint32_t signatures = 0;
    for (flash.writes = 0; sound && tow_semecs_remaining(&signer) > 0; signatures++) {
        sound = (!resets || tow_semecs_open(&signer, key, &flash.storage) == TOW_OK) &&
                tow_semecs_sign(&signer, signature, NULL, 0, NULL, 0) == TOW_OK;
    }
    printf("Writes of 16 bytes for a signature, %s\t%.4f\n", name,
           (double)flash.writes / signatures);
    return sound;
}

int main(void) {
    const uint32_t count = UINT32_C(1) << 17;
    return report("staying on", count, 0) && report("with a reset before each", count, 1) ? 0 : 1;
}
