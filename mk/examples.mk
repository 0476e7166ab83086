# The example firmware, and what its test needs. See docs/porting.md.
EXAMPLE := device/examples/serial_verify
EXAMPLES := $(BUILD)/examples
EXAMPLE_INPUTS := $(EXAMPLES)/signer_key.h $(EXAMPLES)/signed_message.h
c_bytes = od -An -v -tx1 $1 | sed 's/ \(..\)/ 0x\1,/g'

$(EXAMPLES)/signer.pem:
	@mkdir -p $(@D)
	@openssl genrsa -out $@ 2048 2>/dev/null

$(EXAMPLES)/signer_key.h: $(EXAMPLES)/signer.pem | $(BUILD)/towrope
	@$(BUILD)/towrope export --key $< --name signer_key -o $@

$(EXAMPLES)/signed_message.h: $(EXAMPLES)/signer.pem
	@printf 'open valve 7' >$(@D)/message
	@openssl dgst -sha256 -sign $< -out $(@D)/signature $(@D)/message
	@{ echo 'static const uint8_t message[] = {'; $(call c_bytes,$(@D)/message); \
		echo '}; static uint8_t signature[] = {'; $(call c_bytes,$(@D)/signature); echo '};'; } >$@

$(BUILD)/%/$(EXAMPLE)/main.o: OBJECT_FLAGS := -I$(EXAMPLES)
$(foreach core,m0plus atmega328p,$(BUILD)/$(core)/$(EXAMPLE)/main.o): $(EXAMPLE_INPUTS)

$(EXAMPLES)/microbit.elf: $(call cross_objects,m0plus,$(EXAMPLE)/main $(EXAMPLE)/board_microbit) \
		$(call cross_runtime,m0plus) $(BUILD)/m0plus/libtow.a $(EXAMPLE)/microbit.ld
	@$(call cross_link,m0plus) -T $(EXAMPLE)/microbit.ld

$(EXAMPLES)/uno.elf: $(call cross_objects,atmega328p,$(EXAMPLE)/main $(EXAMPLE)/board_uno) \
		$(BUILD)/atmega328p/libtow.a
	@$(call cross_link,atmega328p)

$(EXAMPLES)/uno.bin: $(EXAMPLES)/uno.elf
	@avr-objcopy -O binary -j .text -j .data $< $@

$(EXAMPLES)/run-uno: tests/firmware/testdata/run_uno.c
	@mkdir -p $(@D)
	@$(CC) $(SIM_CFLAGS) -O2 $< -lsimavr -o $@

TIDY_FLAGS_$(EXAMPLE)/main.c := -I$(EXAMPLES)
TIDY_FLAGS_$(EXAMPLE)/board_uno.c := --target=avr -mmcu=atmega328p -isystem /usr/lib/avr/include \
	-Wno-avr-rtlib-linking-quirks
TIDY_FLAGS_tests/firmware/testdata/ = $(TIDY_FLAGS_bench/sim/)
$(BUILD)/lint/$(EXAMPLE)/main.passed: $(EXAMPLE_INPUTS)

.PHONY: examples
examples: $(EXAMPLES)/microbit.elf $(EXAMPLES)/uno.bin $(EXAMPLES)/run-uno

test-go: examples
