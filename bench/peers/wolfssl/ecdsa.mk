$(call peer_library,wolfssl-p256,m0plus,wolfssl-sys,$(WOLFSSL_SOURCES),$(WOLFSSL_FLAGS) -DECC_BITS=256)

$(call peer_case,wolfssl-p256-sign,m0plus,wolfssl/ecdsa_sign.c,p256-peer,wolfssl-p256)
$(call peer_case,wolfssl-p256-verify,m0plus,wolfssl/ecdsa_verify.c,p256-peer,wolfssl-p256)
