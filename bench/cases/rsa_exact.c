/* Verifies in the mode unaided, or with PROPAGATED in the mode propagated. */
#include "bench.h"
#include "rsa_claim.h"

enum { WORK_WORDS = TOW_RSA_WORK_WORDS(8 * sizeof input_n) };

int bench_setup(void) {
    return 1;
}

int bench_run(void) {
    uint32_t work[WORK_WORDS];
    tow_rsa_exact verifier;
#ifdef PROPAGATED
    tow_rsa_propagated_start(&verifier, &claim, work, WORK_WORDS);
    bench_feed(&verifier.task, input_hint, sizeof input_hint);
#else
    tow_rsa_unaided_start(&verifier, &claim, work, WORK_WORDS);
#endif
    return bench_finish(&verifier.task);
}
