#include <tow/ecdsa.h>

size_t tow_curve_size(tow_curve_id curve) {
    if (curve == TOW_P256) {
        return 32;
    }
    return curve == TOW_P384 ? 48 : 0;
}
