/* RSA key transport. */
#include "tls/tls_internal.h"

/* Never plain `propagated`: an unchecked helper could put in a premaster secret of its own. */
#define CHECKED_MODES (TOW_RSA_ONLY(TOW_RSA_PROPAGATED_WITNESS) | TOW_RSA_ONLY(TOW_RSA_UNAIDED))

tow_status tow_tls_encrypt(tow_tls *tls, uint8_t *out, size_t out_size, const tow_rsa_key *key,
                           const uint8_t premaster[TOW_TLS_PREMASTER_SIZE],
                           const tow_random *random) {
    tow_rsa_key_info info;
    if (!tow_tls_takes_rsa(&info, tls, key)) {
        return tow_tls_decline(tls, TOW_TLS_KEY_TRANSPORT);
    }
    const tow_rsa_plaintext plaintext = {
        .key = key, .message = premaster, .message_size = TOW_TLS_PREMASTER_SIZE, .random = random};
    tow_tls_wait wait;
    const tow_rsa_options options = {CHECKED_MODES, tow_tls_wait_begin(&wait, tls), tls->prime,
                                     tls->work, tls->work_words};
    tow_rsa_outcome outcome;
    tow_status status = tow_rsa_encrypt_assisted(&outcome, out, out_size, &plaintext, &options);
    if (options.helpers != NULL) {
        tow_tls_wait_end(&wait, tls);
    }
    const tow_tls_report report = {
        .operation = TOW_TLS_KEY_TRANSPORT,
        .source = outcome.mode == TOW_RSA_UNAIDED ? TOW_TLS_UNAIDED : TOW_TLS_HELPER,
        .mode = (uint8_t)outcome.mode,
        .bits = info.bits,
        .verdict = status,
        .help = outcome.help,
    };
    return tow_tls_tell(tls, &report);
}
