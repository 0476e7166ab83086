/*
 * The PKCS#1 v1.5 encoding of a digest (RFC 8017, 9.2). We only ever build it, and never parse it:
 *
 *     00 01 FF .. FF 00 <DigestInfo's opening> <digest>
 */
#include "core/bytes.h"
#include "core/flash.h"
#include "rsa/rsa_internal.h"

/* From the 00 that ends the padding up to the digest, by tow_hash_id. */
static const uint8_t openings[4][20] TOW_FLASH = {
    {0x00, 0x30, 0x31, 0x30, 0x0d, 0x06, 0x09, 0x60, 0x86, 0x48,
     0x01, 0x65, 0x03, 0x04, 0x02, 0x01, 0x05, 0x00, 0x04, 0x20},
    {0x00, 0x30, 0x41, 0x30, 0x0d, 0x06, 0x09, 0x60, 0x86, 0x48,
     0x01, 0x65, 0x03, 0x04, 0x02, 0x02, 0x05, 0x00, 0x04, 0x30},
    {0x00, 0x30, 0x51, 0x30, 0x0d, 0x06, 0x09, 0x60, 0x86, 0x48,
     0x01, 0x65, 0x03, 0x04, 0x02, 0x03, 0x05, 0x00, 0x04, 0x40},
    /* SHA-1's is shorter, so the padding runs on into it. */
    {0xff, 0xff, 0xff, 0xff, 0x00, 0x30, 0x21, 0x30, 0x09, 0x06,
     0x05, 0x2b, 0x0e, 0x03, 0x02, 0x1a, 0x05, 0x00, 0x04, 0x14}};

void tow_rsa_pkcs1_encode(uint8_t *out, size_t offset, size_t count, const tow_rsa_claim *claim,
                          size_t size) {
    const uint8_t *opening = openings[claim->hash - 1];
    size_t digest_end = claim->digest_size;
    size_t opening_end = digest_end + sizeof openings[0];
    size_t end = offset + count;

    if (offset < digest_end) {
        size_t taken = tow_min_size(end, digest_end) - offset;
        tow_copy_reversed(out, claim->digest + digest_end - offset - taken, taken);
        out += taken;
        offset += taken;
    }
    for (; offset < tow_min_size(end, opening_end); offset++) {
        *out++ = tow_flash_u8(&opening[opening_end - 1 - offset]);
    }
    memset(out, 0xFF, end - offset);
    /* The top two bytes, 01 and 00. */
    for (size_t at = size - 2; at < end; at++) {
        if (at >= offset) {
            out[at - offset] = (uint8_t)(size - 1 - at);
        }
    }
}
