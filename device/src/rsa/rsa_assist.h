/* What the calls of tow/rsa_assisted.h share. */
#ifndef TOW_RSA_ASSIST_H
#define TOW_RSA_ASSIST_H

#include <tow/rsa_assisted.h>

/*
 * Fills in the request of docs/wire-formats.md, all but its job's task and start. The key has been
 * inspected, and `number` is as long as the modulus.
 */
void tow_rsa_request_build(tow_rsa_request *request, uint8_t kind, uint8_t form,
                           const tow_rsa_key *key, const tow_piece *number);

/*
 * Sets *mode to the cheapest of `modes` that the key and the options permit, given that the exact
 * modes need workspace. If there is none, returns what stands in the way of the last one tried.
 */
tow_status tow_rsa_choose_mode(tow_rsa_mode *mode, unsigned modes, const tow_rsa_key_info *key,
                               const tow_rsa_options *options);

/* Each starts verifier->check in verifier->outcome.mode, and links only the modes it knows. */
typedef tow_status (*tow_rsa_mode_starter)(tow_rsa_verifier *verifier);
tow_status tow_rsa_start_witnessed_mode(tow_rsa_verifier *verifier);
tow_status tow_rsa_start_any_mode(tow_rsa_verifier *verifier);

/* Prepares a verifier, and inspects its key. Returns TOW_OK, or the error it now reads as. */
tow_status tow_rsa_verifier_prepare(tow_rsa_verifier *verifier, tow_rsa_key_info *key,
                                    const tow_rsa_claim *claim, const tow_rsa_options *options,
                                    tow_rsa_mode_starter start_mode);

/* Makes the verifier a running task that needs no hint. */
tow_status tow_rsa_verifier_go_unaided(tow_rsa_verifier *verifier);

/* Turns the status of the hinted check into the verifier's, falling back if it failed and may. */
tow_status tow_rsa_verifier_conclude(tow_rsa_verifier *verifier, tow_status hinted);

/* Starts a verifier that asks the helpers, in those of the caller's modes that are in `known`. */
tow_status tow_rsa_verifier_ask(tow_rsa_verifier *verifier, const tow_rsa_claim *claim,
                                const tow_rsa_options *options, unsigned known,
                                tow_rsa_mode_starter start_mode);

void tow_rsa_verifier_wipe(tow_task *task);
tow_status tow_rsa_verifier_finish(tow_rsa_outcome *outcome, tow_rsa_verifier *verifier);

#endif
