$(call peer_crate,bearssl-sys,0.0.4,7dcec37be7df2d8c70c8c78881ce17eee0a5b18e911341ce04bd59eeeaa6023e)

BEARSSL_SOURCES := $(addprefix lib/BearSSL/src/, \
	codec/ccopy.c int/i15_*.c rsa/rsa_i15_pub.c rsa/rsa_i15_pkcs1_vrfy.c rsa/rsa_pkcs1_sig_unpad.c)
BEARSSL_FLAGS := $(addprefix -isystem $(CRATE_bearssl-sys)/lib/BearSSL/,inc src) -DBR_LOMUL=1

$(call peer_library,bearssl-thumb,m0plus,bearssl-sys,$(BEARSSL_SOURCES),$(BEARSSL_FLAGS) -DBR_ARMEL_CORTEXM_GCC=1)
$(call peer_library,bearssl,atmega2560,bearssl-sys,$(BEARSSL_SOURCES),$(BEARSSL_FLAGS))

$(call peer_case,bearssl-rsa2048,m0plus,bearssl/rsa.c,rsa2048,bearssl-thumb)
$(call peer_case,bearssl-rsa2048,atmega2560,bearssl/rsa.c,rsa2048,bearssl)
