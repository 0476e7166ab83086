# The methods that Agrawal and Tiwari compare, written here over libtow's point arithmetic.
PAPER_PARTS := $(call cross_objects,m0plus,$(addprefix bench/peers/paper/,multiply.c scalar.c secp160r1.c)) \
	$(BUILD)/m0plus/libtow.a

# $1 curve, $2 operation, $3 method
paper_flags = -DFIELD=$(PAPER_FIELD_$1) -DOPERATION=$2 -DMETHOD=$3
paper_case = $(eval PEERS += $(BENCH)/m0plus/paper-$1-$2-$3) \
	$(eval $(call bench_program,m0plus,$(BENCH)/m0plus/paper-$1-$2-$3,bench/peers/paper/ecdsa.c,paper-$1,$(paper_flags),$(PAPER_PARTS)))
PAPER_FIELD_secp160r1 := paper_secp160r1
PAPER_FIELD_p256 := tow_field_p256

$(foreach curve,secp160r1 p256, \
	$(foreach operation,keygen sign verify,$(foreach method,plain window, \
		$(call paper_case,$(curve),$(operation),$(method)))) \
	$(call paper_case,$(curve),verify,shamir))

TIDY_FLAGS_bench/peers/paper/ecdsa.c := $(call bench_includes,paper-p256) $(call paper_flags,p256,verify,shamir)
