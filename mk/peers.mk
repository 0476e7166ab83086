# Other people's libraries, built as cases beside ours. Each bench/peers/*/*.mk describes some.
PEER_SOURCES := .cache/peers
PEER_OPTS := -O2 -Os
PEERS :=

# $1 crate, $2 version, $3 SHA-256. Sets CRATE_<crate> to its directory.
define crate_rule
CRATE_$1 := $(PEER_SOURCES)/$1-$2
$(PEER_SOURCES)/$1-$2/Cargo.toml:
	@mkdir -p $(PEER_SOURCES)
	@scripts/fetch-crate.sh $1 $2 $3 $$(@D)
endef
peer_crate = $(eval $(call crate_rule,$1,$2,$3))

# $1 core, $2 optimisation. Peers get our flags, but shared prologues can cost them time.
peer_compact = $(filter-out $(if $(filter -O2,$2),-mcall-prologues),$(COMPACT_$(ARCH_$1)))

# The file that is being read.
peer_list = $(lastword $(filter %.mk,$(MAKEFILE_LIST)))

# $1 library, $2 core, $3 crate, $4 sources within it, $5 optimisation
define peer_library_rule
$(BENCH)/$2/peers/lib$1$5.a: $(CRATE_$3)/Cargo.toml $(peer_list) $(wildcard $(dir $(peer_list))*.h)
	@echo "Building $1 for $2 at $5"
	@rm -rf $$@ $$@.objects && mkdir -p $$@.objects
	@for source in $(addprefix $(CRATE_$3)/,$4); do \
		$(call cross_cc,$2) $5 $(call peer_compact,$2,$5) -ffunction-sections -fdata-sections $(PEER_FLAGS_$1) \
			-c $$$$source -o $$@.objects/$$$$(basename $$$$source).o || exit 1; done
	@$(TOOLS_$2)ar rcs $$@ $$@.objects/*.o
endef
# $1 library, $2 cores, $3 crate, $4 sources within it, $5 compiler flags, which its cases get too
peer_library = $(eval PEER_FLAGS_$1 := $5) $(eval PEER_CRATE_$1 := $(CRATE_$3)) \
	$(foreach core,$2,$(foreach opt,$(PEER_OPTS), \
	$(eval $(call peer_library_rule,$1,$(core),$3,$4,$(opt)))))

# $1 name, $2 cores, $3 source in bench/peers, $4 input set, $5 library
peer_case = $(foreach core,$2,$(foreach opt,$(PEER_OPTS), \
	$(eval peer := $(BENCH)/$(core)/peers/$1$(opt)) \
	$(eval library := $(BENCH)/$(core)/peers/lib$5$(opt).a) \
	$(eval PEERS += $(peer)) \
	$(eval $(peer).o: $(library)) \
	$(eval $(call bench_program,$(core),$(peer),bench/peers/$3,$4,$(PEER_FLAGS_$5) $(opt),$(library))))) \
	$(eval TIDY_FLAGS_bench/peers/$3 := $(call bench_includes,$4) $(PEER_FLAGS_$5)) \
	$(eval $(BUILD)/lint/bench/peers/$(3:.c=.passed): | $(PEER_CRATE_$5)/Cargo.toml)

include $(sort $(wildcard bench/peers/*/*.mk))
