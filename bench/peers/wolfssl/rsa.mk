$(call peer_crate,wolfssl-sys,5.3.0,e04fb531435ec8ba1852ee9df66ab351cdb1e3aec1da4013787ae93efa3adac6)

WOLFSSL_SOURCES := $(addprefix wolfssl-src/wolfcrypt/src/,sp_armthumb.c sp_int.c)
WOLFSSL_FLAGS := -DWOLFSSL_USER_SETTINGS -Ibench/peers/wolfssl -isystem $(CRATE_wolfssl-sys)/wolfssl-src

$(call peer_library,wolfssl-2048,m0plus,wolfssl-sys,$(WOLFSSL_SOURCES),$(WOLFSSL_FLAGS) -DRSA_BITS=2048)
$(call peer_library,wolfssl-4096,m0plus,wolfssl-sys,$(WOLFSSL_SOURCES),$(WOLFSSL_FLAGS) -DRSA_BITS=4096)

$(call peer_case,wolfssl-rsa2048,m0plus,wolfssl/rsa.c,rsa2048,wolfssl-2048)
$(call peer_case,wolfssl-rsa2048-e3,m0plus,wolfssl/rsa.c,rsa2048-e3,wolfssl-2048)
$(call peer_case,wolfssl-rsa4096,m0plus,wolfssl/rsa.c,rsa4096,wolfssl-4096)
