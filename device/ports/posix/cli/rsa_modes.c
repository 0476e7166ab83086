#include "rsa_modes.h"

#include "report.h"

enum { AUTO_CHOICE = TOW_RSA_PROPAGATED_WITNESS + 1 };

const char *rsa_mode_name(tow_rsa_mode mode) {
    static const char *const names[] = {"unaided", "propagated", "witness", "propagated+witness"};
    return names[mode];
}

unsigned rsa_modes_option(const arguments *args) {
    const int choice = option_choice(args, "mode", AUTO_CHOICE);
    return choice == AUTO_CHOICE ? TOW_RSA_AUTO : TOW_RSA_ONLY(choice);
}

void rsa_report_fallback(const tow_rsa_outcome *outcome) {
    if (outcome->mode == TOW_RSA_UNAIDED && outcome->help != TOW_OK) {
        notice("fell back to unaided: %s", tow_status_text(outcome->help));
    }
}
