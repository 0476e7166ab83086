/* What the RSA modes share. */
#ifndef TOW_RSA_INTERNAL_H
#define TOW_RSA_INTERNAL_H

#include <tow/rsa_encrypt.h>

/* The kinds of hint that follow tow_rsa_mode's. */
enum { TOW_HINT_CIPHERTEXT = 4, TOW_HINT_CIPHERTEXT_WITNESS = 5 };

/* Checks a key against the limits, and gives its modulus and its whole exponent. */
tow_status tow_rsa_key_read(tow_rsa_power *power, const tow_rsa_key *key);

unsigned tow_rsa_bits(const tow_rsa_power *power);

/* For e = f * g, these turn the exponent into f and into g. TOW_ERR_MODE if that would be 1. */
tow_status tow_rsa_keep_factor(tow_rsa_power *power);
tow_status tow_rsa_keep_cofactor(tow_rsa_power *power);

/* Whether a public big-endian number of the modulus's size is below it. */
int tow_rsa_below_modulus(const tow_rsa_power *power, const uint8_t *number);

/* Checks all that can be checked of a claim without arithmetic, and reads its key. */
tow_status tow_rsa_claim_read(tow_rsa_power *power, const tow_rsa_claim *claim,
                              int needs_signature);

/* Checks a partial ciphertext, and reads its key with the exponent that completes it. */
tow_status tow_rsa_partial_read(tow_rsa_power *power, const tow_rsa_partial *partial);

/* Writes `count` bytes of the claim's PKCS#1 v1.5 encoding, little-endian, from byte `offset`. */
void tow_rsa_pkcs1_encode(uint8_t *out, size_t offset, size_t count, const tow_rsa_claim *claim,
                          size_t size);

/* Under an exponent below 256, a long or guessable message with v1.5's short filler can be found.
 */
int tow_rsa_suits_low_exponent(const tow_rsa_plaintext *plaintext);

/* Pads for encryption. The first of the `size` bytes is 0, so the number is below the modulus. */
tow_status tow_rsa_pad(uint8_t *out, size_t size, const tow_rsa_plaintext *plaintext);

/* Does block `index` of data ^= MGF1(seed), a digest long. Returns 0 if the data ends before it. */
int tow_rsa_mask_block(const tow_hash *hash, uint8_t *data, size_t size, const uint8_t *seed,
                       size_t seed_size, unsigned index);

#endif
