$(call peer_crate,mbedtls-rs-sys,0.3.1,ed3d6fe75492994df511a63da8de669a0c59938ada3345e3d4756aec095d2ffb)

MBEDTLS_SOURCES := $(patsubst %,mbedtls/library/%.c, \
	bignum bignum_core constant_time md oid platform_util rsa rsa_alt_helpers sha256)
MBEDTLS_FLAGS := '-DMBEDTLS_CONFIG_FILE=<settings.h>' -Ibench/peers/mbedtls \
	-isystem $(CRATE_mbedtls-rs-sys)/mbedtls/include

$(call peer_library,mbedtls,m0plus,mbedtls-rs-sys,$(MBEDTLS_SOURCES),$(MBEDTLS_FLAGS))
$(call peer_case,mbedtls-rsa2048,m0plus,mbedtls/rsa.c,rsa2048,mbedtls)
