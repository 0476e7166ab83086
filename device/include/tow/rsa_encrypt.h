/*
 * RSA encryption, with and without a helper. Keys and their limits are as in tow/rsa.h.
 *
 * For e = f * g with a prime f below 256, the device raises the padded message to f only, and a
 * helper completes that partial ciphertext by raising it to g. The helper sees a ciphertext under
 * the low exponent f, so the padding is always fresh and random: OAEP, or v1.5 for nothing but a
 * TLS premaster secret of 48 bytes. The same holds unaided where e itself is below 256. Other keys
 * (e = 65537) encrypt unaided.
 *
 * A helper that is not checked can return a ciphertext of its own message. Ask for the witness
 * wherever that matters. Work on the message is constant-time, and its traces are wiped.
 */
#ifndef TOW_RSA_ENCRYPT_H
#define TOW_RSA_ENCRYPT_H

#include <tow/rsa.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const tow_rsa_key *key;
    const uint8_t *message;
    size_t message_size;
    const tow_random *random;
    const tow_hash *oaep; /* the hash for OAEP and its MGF1; NULL for v1.5 */
    const uint8_t *label; /* OAEP only, and usually empty */
    size_t label_size;
} tow_rsa_plaintext;

typedef struct {
    tow_task task;
    /* Private. */
    uint8_t *out;
    tow_modexp modexp;
} tow_rsa_encryptor;

/*
 * Each of these pads at once, and starts a task (tow/task.h) that takes no hint. `out` needs room
 * for the modulus's size, and holds the result only once the task has succeeded. It must not
 * overlap the message. `work` is TOW_RSA_WORK_WORDS long.
 */
tow_status tow_rsa_encrypt_start(tow_rsa_encryptor *encryptor, uint8_t *out, size_t out_size,
                                 const tow_rsa_plaintext *plaintext, uint32_t *work,
                                 size_t work_words);
tow_status tow_rsa_encrypt_partial_start(tow_rsa_encryptor *encryptor, uint8_t *out,
                                         size_t out_size, const tow_rsa_plaintext *plaintext,
                                         uint32_t *work, size_t work_words);

/*
 * `partial` is the output of tow_rsa_encrypt_partial_start. Where e is itself the factor
 * (tow_rsa_key_info), it is complete already, and the functions below return TOW_ERR_MODE.
 */
typedef struct {
    const tow_rsa_key *key;
    const uint8_t *partial;
    size_t partial_size;
} tow_rsa_partial;

/* Completes the ciphertext on the device, for when no helper does. */
tow_status tow_rsa_complete_unaided_start(tow_rsa_encryptor *encryptor, uint8_t *out,
                                          size_t out_size, const tow_rsa_partial *partial,
                                          uint32_t *work, size_t work_words);

typedef struct {
    tow_task task;
    /* Private. */
    uint8_t *out;
    tow_witness witness;
    uint16_t out_left;
} tow_rsa_completion;

/*
 * Takes a helper's completed ciphertext and its witness as the hint, and succeeds only for the
 * right ciphertext. `out` must not overlap the partial ciphertext, and is zeroed if the task fails.
 */
tow_status tow_rsa_complete_start(tow_rsa_completion *completion, uint8_t *out, size_t out_size,
                                  const tow_rsa_partial *partial, const tow_prime *prime);

/* The same without a witness: `out` may then hold a message of the helper's own. */
tow_status tow_rsa_complete_unchecked_start(tow_rsa_completion *completion, uint8_t *out,
                                            size_t out_size, const tow_rsa_partial *partial);

#ifdef __cplusplus
}
#endif
#endif
