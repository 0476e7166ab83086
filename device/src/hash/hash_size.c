#include <tow/hash.h>

size_t tow_hash_size(tow_hash_id id) {
    if (id == TOW_SHA1) {
        return 20;
    }
    return id >= TOW_SHA256 && id <= TOW_SHA512 ? 16 + 16 * (size_t)id : 0;
}
