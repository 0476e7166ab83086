#include "../cli/ecdsa_modes.h"
#include "../cli/hash_option.h"
#include "../cli/helper_options.h"
#include "../cli/report.h"
#include "../formats/ec_key_file.h"
#include "../formats/signature_file.h"
#include "verify.h"
#include <tow/ecdsa_assisted.h>

enum { MAX_BITS = 384, WORK_WORDS = TOW_ECDSA_WORK_WORDS(MAX_BITS) };

static unsigned choose_modes(const arguments *args) {
    const unsigned modes = ecdsa_modes_option(args);
    const unsigned unaided = TOW_ECDSA_ONLY(TOW_ECDSA_UNAIDED);
    return verify_has_help(args, (modes & unaided) != 0) ? modes : unaided;
}

static bool verifies_unaided(const tow_ecdsa_claim *claim) {
    uint32_t work[WORK_WORDS];
    tow_ecdsa_check check;
    tow_ecdsa_start(&check, claim, TOW_ECDSA_UNAIDED, work, WORK_WORDS);
    return tow_task_finish(&check.task) == TOW_OK;
}

/*
 * Points the claim at r||s. A file that is valid DER and also has the length of r||s is read in
 * whichever way verifies: either is the key's signature on this digest.
 */
static void choose_signature(tow_ecdsa_claim *claim, const signature_file *file,
                             uint8_t *converted) {
    const tow_curve_id curve = claim->key->curve;
    const size_t size = 2 * tow_curve_size(curve);
    claim->signature = converted;
    claim->signature_size = size;
    if (tow_ecdsa_signature_from_der(converted, curve, file->data, file->size) != TOW_OK ||
        (file->size == size && !verifies_unaided(claim))) {
        claim->signature = file->data;
        claim->signature_size = file->size;
    }
}

static int report(tow_status verdict, const tow_ecdsa_outcome *outcome, tow_curve_id curve) {
    if (outcome->mode == TOW_ECDSA_UNAIDED && outcome->help != verdict) {
        report_fallback(outcome->help);
    }
    if (verdict == TOW_ERR_SIGNATURE_LENGTH) {
        notice("the signature is neither strict DER for P-%zu nor r||s of %zu bytes",
               8 * tow_curve_size(curve), 2 * tow_curve_size(curve));
    } else if (verdict != TOW_OK) {
        notice("%s", tow_status_text(verdict));
    }
    return verify_conclude(verdict, ecdsa_mode_name(outcome->mode));
}

int verify_ecdsa(const arguments *args, const public_key *found) {
    if (option_given(args, "pss")) {
        fail("--pss is for RSA keys, and this is an EC key");
    }
    const tow_ecdsa_key key = ec_key_read(option_text(args, "key"), found);
    helper_list list;
    uint32_t work[WORK_WORDS];
    tow_ecdsa_options options = {choose_modes(args), NULL, work, WORK_WORDS};
    options.helpers = helper_list_open(&list, args);

    signature_file file;
    hash_state state;
    uint8_t digest[TOW_HASH_MAX_SIZE];
    uint8_t converted[TOW_ECDSA_SIGNATURE_SIZE(MAX_BITS)];
    const tow_hash hash = hash_engine(&state, hash_option(args, TOW_SHA256));
    signature_file_load(&file, option_text(args, "sig"));
    hash_file(digest, &hash, option_text(args, "in"));
    tow_ecdsa_claim claim = {.key = &key, .digest = digest, .digest_size = tow_hash_size(hash.id)};
    choose_signature(&claim, &file, converted);

    tow_ecdsa_outcome outcome;
    tow_status verdict = TOW_ERR_STATE;
    if (option_given(args, "hint") && (options.modes & TOW_ECDSA_HINTED) != 0) {
        const der_span hint = verify_read_hint(args);
        verdict = tow_ecdsa_verify_stored(&outcome, &claim, &options, hint.data, hint.size);
    } else {
        verdict = tow_ecdsa_verify(&outcome, &claim, &options);
    }
    helper_list_report(&list);
    if (verdict != TOW_OK && key.curve == TOW_P384 && !option_given(args, "hash")) {
        notice("the hash was taken to be sha256, but P-384 usually goes with --hash sha384");
    }
    return report(verdict, &outcome, key.curve);
}
