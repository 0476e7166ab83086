# The firmware that resolves a name. It shares the other example's board. See docs/dnssec.md.
$(BUILD)/examples/microbit-resolve.elf: $(call cross_objects,m0plus,device/examples/serial_resolve/main \
		device/examples/serial_verify/board_microbit) $(call cross_runtime,m0plus) \
		$(BUILD)/m0plus/libtow.a device/examples/serial_verify/microbit.ld
	@mkdir -p $(@D)
	@$(call cross_link,m0plus) -T $(filter %/microbit.ld,$^) -Wl,--defsym=settings=0x3FC00

examples: $(BUILD)/examples/microbit-resolve.elf
