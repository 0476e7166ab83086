/* Verifies on the curve of BITS bits, in the mode SHORT or SLOPES, or else unaided. */
#include "bench.h"
#include "inputs.h"
#include <tow/ecdsa.h>

#if BITS == 256
#define CURVE TOW_P256
#define START(mode) tow_p256_##mode##_start
#else
#define CURVE TOW_P384
#define START(mode) tow_p384_##mode##_start
#endif

static const tow_ecdsa_key key = {CURVE, input_key, sizeof input_key};
static const tow_ecdsa_claim claim = {&key, input_digest, sizeof input_digest, input_signature,
                                      sizeof input_signature};

int bench_setup(void) {
    return 1;
}

int bench_run(void) {
    tow_ecdsa_check check;
#if defined(SLOPES)
    uint32_t work[TOW_ECDSA_SLOPES_WORK_WORDS(BITS)];
    START(slopes)(&check, &claim, work, sizeof work / sizeof *work);
    bench_feed(&check.task, input_hint, sizeof input_hint);
#elif defined(SHORT)
    uint32_t work[TOW_ECDSA_SHORT_WORK_WORDS(BITS)];
    START(short)(&check, &claim, work, sizeof work / sizeof *work);
    bench_feed(&check.task, input_hint, sizeof input_hint);
#else
    uint32_t work[TOW_ECDSA_UNAIDED_WORK_WORDS(BITS)];
    START(unaided)(&check, &claim, work, sizeof work / sizeof *work);
#endif
    return bench_finish(&check.task);
}
