/* Verifies in the mode witness, or with PROPAGATED in the mode propagated+witness. */
#include "bench.h"
#include "rsa_claim.h"

static tow_prime prime;

int bench_setup(void) {
    return bench_draw_prime(&prime);
}

int bench_run(void) {
    tow_rsa_witness verifier;
#if defined(PROPAGATED)
    tow_rsa_propagated_witness_start(&verifier, &claim, &prime);
#elif defined(PSS)
    uint8_t encoded[sizeof input_n];
    tow_sha256 sha256;
    tow_hash hash = tow_sha256_engine(&sha256);
    tow_rsa_pss pss;
    tow_rsa_claim pss_claim = claim;
    tow_rsa_pss_init(&pss, &hash, sizeof input_digest, encoded, sizeof encoded);
    pss_claim.pss = &pss;
    tow_rsa_witness_start(&verifier, &pss_claim, &prime);
#else
    tow_rsa_witness_start(&verifier, &claim, &prime);
#endif
    bench_feed(&verifier.task, input_hint, sizeof input_hint);
    return bench_finish(&verifier.task);
}
