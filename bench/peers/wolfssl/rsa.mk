$(call peer_library,wolfssl-2048,m0plus,wolfssl-sys,$(WOLFSSL_SOURCES),$(WOLFSSL_FLAGS) -DRSA_BITS=2048)
$(call peer_library,wolfssl-4096,m0plus,wolfssl-sys,$(WOLFSSL_SOURCES),$(WOLFSSL_FLAGS) -DRSA_BITS=4096)

$(call peer_case,wolfssl-rsa2048,m0plus,wolfssl/rsa.c,rsa2048,wolfssl-2048)
$(call peer_case,wolfssl-rsa2048-e3,m0plus,wolfssl/rsa.c,rsa2048-e3,wolfssl-2048)
$(call peer_case,wolfssl-rsa4096,m0plus,wolfssl/rsa.c,rsa4096,wolfssl-4096)
