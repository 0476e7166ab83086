/* Verifies a firmware image with its stored hint, reading both from flash in pieces. */
#include "bench.h"
#include "inputs.h"
#include <tow/image.h>

int bench_setup(void) {
    return 1;
}

static int read_flash(void *start, uint32_t offset, uint8_t *out, size_t size) {
    bench_fetch(out, (const uint8_t *)start + offset, size);
    return 0;
}

int bench_run(void) {
    uint8_t piece[256] __attribute__((aligned(4)));
    uint32_t work[TOW_ECDSA_WORK_WORDS(256)];
    tow_sha256 state;
    const tow_hash hash = tow_sha256_engine(&state);
    const tow_region image = {(void *)input_flash_image, read_flash, sizeof input_flash_image};
    const tow_region hint = {(void *)input_hint, read_flash, sizeof input_hint};
    const tow_image_input input = {&image, &hint, &hash, piece, sizeof piece};
    const tow_ecdsa_key key = {TOW_P256, input_key, sizeof input_key};
    const tow_ecdsa_options options = {TOW_ECDSA_ONLY(TOW_ECDSA_SLOPES), NULL, work,
                                       sizeof work / sizeof *work};
    tow_image_p256 check;
    tow_image_p256_start(&check, &input, &key, &options);
    return bench_finish(&check.image.task);
}
