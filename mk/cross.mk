# libtow for each small core, as build/<core>/libtow.a.
CORES := m0plus atmega2560 atmega328p

# Shared code to save registers, short calls where they reach, and no costly addressing through X.
RELAX := -mrelax
COMPACT_avr := -mcall-prologues $(RELAX) -mstrict-X

# To try other flags: make OPT_m0plus=-O2 ... Whatever they affect is rebuilt.
OPT_m0plus := -Os
OPT_atmega2560 := -Os $(COMPACT_avr)
OPT_atmega328p := -Os $(COMPACT_avr)

TOOLS_m0plus := arm-none-eabi-
ARCH_m0plus := armv6m
MACHINE_m0plus := -mcpu=cortex-m0plus -mthumb
STARTUP_m0plus := $(BUILD)/m0plus/bench/startup/m0plus.o
LDSCRIPT_m0plus := bench/startup/m0plus.ld
LINK_m0plus := -nostartfiles --specs=nano.specs -T $(LDSCRIPT_m0plus)

TOOLS_atmega2560 := avr-
ARCH_atmega2560 := avr
MACHINE_atmega2560 := -mmcu=atmega2560
LINK_atmega2560 = $(RELAX)

TOOLS_atmega328p := avr-
ARCH_atmega328p := avr
MACHINE_atmega328p := -mmcu=atmega328p
LINK_atmega328p = $(RELAX)

# avr-gcc 5 warns of conversions that cannot change a value. make lint checks them with clang.
WARNINGS_avr := -Wno-conversion

# Each takes a core. The linker's inputs are the rule's objects, then its libraries.
cross_cc = $(TOOLS_$1)gcc $(MACHINE_$1)
cross_cflags = $(TOW_CFLAGS) $(WARNINGS_$(ARCH_$1)) -Werror -g -fno-common $(OPT_$1)
cross_link = $(call cross_cc,$1) $(LINK_$1) -Wl,--gc-sections $(filter %.o,$^) $(filter %.a,$^) -o $@
cross_runtime = $(STARTUP_$1) $(LDSCRIPT_$1)
cross_objects = $(patsubst %,$(BUILD)/$1/%.o,$(basename $2))

define cross_rules
$(BUILD)/$1/flags: FORCE
	@mkdir -p $$(@D)
	@echo '$$(OPT_$1)' | cmp -s - $$@ || echo '$$(OPT_$1)' >$$@

$(BUILD)/$1/%.o: %.c $(BUILD)/$1/flags
	@mkdir -p $$(@D)
	@$(call cross_cc,$1) $$(call cross_cflags,$1) -Idevice/tests $$(OBJECT_FLAGS) -MMD -MP -c $$< -o $$@

$(BUILD)/$1/%.o: %.S $(BUILD)/$1/flags
	@mkdir -p $$(@D)
	@$(call cross_cc,$1) -Idevice/include -Idevice/src -Werror -Wa,--fatal-warnings -g $$(OPT_$1) \
		-MMD -MP -c $$< -o $$@

$(BUILD)/$1/libtow.a: $(call cross_objects,$1,$(LIB_SOURCES) $(wildcard device/arch/$(ARCH_$1)/*.S))
	@rm -f $$@
	@$(TOOLS_$1)ar rcs $$@ $$^
endef
$(foreach core,$(CORES),$(eval $(call cross_rules,$(core))))

-include $(shell find $(CORES:%=$(BUILD)/%) -name '*.d' 2>/dev/null)
