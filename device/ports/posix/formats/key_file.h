/* Finds the one public key in a file: PEM, DER or bare base64; SPKI, PKCS#1 or a certificate. */
#ifndef POSIX_KEY_FILE_H
#define POSIX_KEY_FILE_H

#include "der_reader.h"

typedef enum { KEY_RSA, KEY_RSA_PSS, KEY_EC, KEY_ED25519, KEY_UNKNOWN } key_algorithm;

/* The parts of a SubjectPublicKeyInfo. */
typedef struct {
    key_algorithm algorithm;
    der_span parameters;
    der_span key;
} public_key;

/* The spans last until the next call. Any other kind of file ends the program, with advice. */
public_key key_file_load(const char *path);

/* "an EC key", for messages. */
const char *key_algorithm_phrase(key_algorithm algorithm);

#endif
