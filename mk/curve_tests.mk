# The curve code under TOW_SMALL, and the driver that the Go tests in tests/curve run on both builds.
# Only these sources depend on the option. Their objects come first, so the library's go unused.
CURVE_SOURCES := $(wildcard device/src/ecdsa/*.c device/src/math/field*.c)
CURVE_DRIVER := tests/curve/driver/curve_driver
SMALL_TEST := device/tests/p256_secret_test
small_objects = $(patsubst %.c,$(BUILD)/$1/small/%.o,$2.c $(CURVE_SOURCES))

$(BUILD)/checked/small/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(TOW_CFLAGS) -DTOW_SMALL $(SANITIZE) -MMD -MP -c $< -o $@

$(BUILD)/checked/curve-driver: $(BUILD)/checked/$(CURVE_DRIVER).o $(BUILD)/checked/libtow.a
	@$(CC) $(SANITIZE) $^ -o $@

$(BUILD)/checked/curve-driver-small: $(call small_objects,checked,$(CURVE_DRIVER)) $(BUILD)/checked/libtow.a
	@$(CC) $(SANITIZE) $^ -o $@

test-go: $(BUILD)/checked/curve-driver $(BUILD)/checked/curve-driver-small

# Constant time is a property of the compiled code, so the small build is timed on each core too.
define small_test_rules
$(BUILD)/$1/small/%.o: %.c $(BUILD)/$1/flags
	@mkdir -p $$(@D)
	@$(call cross_cc,$1) $$(call cross_cflags,$1) -DTOW_SMALL -Idevice/tests -MMD -MP -c $$< -o $$@

$(BUILD)/$1/p256_secret_small.elf: $(call small_objects,$1,$(SMALL_TEST)) $(call cross_runtime,$1) \
		$(BUILD)/$1/libtow.a $(call cross_objects,$1,$(SMALL_TEST_SUPPORT))
	@$$(call cross_link,$1)

.PHONY: test-small-$1
test-small-$1: $(BUILD)/$1/p256_secret_small.elf $(BUILD)/sim
	@report=$$$$($(BUILD)/sim $$< 2>&1); status=$$$$?; \
		echo "$(notdir $(SMALL_TEST)) with TOW_SMALL on $1: $$$$report"; exit $$$$status

test-small: test-small-$1
endef
SMALL_TEST_SUPPORT := $(addprefix device/tests/support/,hex.c seeded.c sim_main.c)
$(foreach core,m0plus atmega2560,$(eval $(call small_test_rules,$(core))))

TESTS += test-small
.PHONY: test-small
