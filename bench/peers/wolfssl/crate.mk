$(call peer_crate,wolfssl-sys,5.3.0,e04fb531435ec8ba1852ee9df66ab351cdb1e3aec1da4013787ae93efa3adac6)

WOLFSSL_SOURCES := $(addprefix wolfssl-src/wolfcrypt/src/,sp_armthumb.c sp_int.c)
WOLFSSL_FLAGS := -DWOLFSSL_USER_SETTINGS -Ibench/peers/wolfssl -isystem $(CRATE_wolfssl-sys)/wolfssl-src
