#include "rsa/rsa_internal.h"
#include "rsa/witness.h"

tow_status tow_rsa_claim_read(tow_rsa_power *power, const tow_rsa_claim *claim,
                              int needs_signature) {
    if (claim == NULL || claim->digest == NULL || (needs_signature && claim->signature == NULL)) {
        return TOW_ERR_ARGUMENT;
    }
    tow_status status = tow_rsa_key_read(power, claim->key);
    if (status != TOW_OK) {
        return status;
    }
    if (claim->digest_size == 0 || claim->digest_size != tow_hash_size(claim->hash)) {
        return TOW_ERR_HASH;
    }
    const tow_rsa_pss *pss = claim->pss;
    if (pss != NULL && (pss->check == NULL || pss->hash == NULL || pss->hash->id != claim->hash)) {
        return TOW_ERR_HASH;
    }
    if (claim->signature == NULL) {
        return TOW_OK;
    }
    if (claim->signature_size != power->size) {
        return TOW_ERR_SIGNATURE_LENGTH;
    }
    return tow_rsa_below_modulus(power, claim->signature) ? TOW_OK : TOW_ERR_SIGNATURE_RANGE;
}

size_t tow_rsa_hint_size(const tow_rsa_claim *claim, tow_rsa_mode mode) {
    int propagated = mode == TOW_RSA_PROPAGATED || mode == TOW_RSA_PROPAGATED_WITNESS;
    int witnessed = mode == TOW_RSA_WITNESS || mode == TOW_RSA_PROPAGATED_WITNESS;
    tow_rsa_power power;
    if (!(propagated || witnessed) || claim == NULL ||
        tow_rsa_key_read(&power, claim->key) != TOW_OK ||
        (propagated && tow_rsa_keep_factor(&power) != TOW_OK)) {
        return 0;
    }
    size_t size = TOW_HINT_HEADER_SIZE + (size_t)(propagated ? power.size : 0);
    if (witnessed) {
        size += tow_witness_size(&power) + (size_t)(claim->pss != NULL ? power.size : 0);
    }
    return size;
}
