# SEMECS in Go, and the signer's storage writes.
SEMECS_WRITES := bench/semecs/writes/writes.c \
	$(addprefix device/tests/support/,flash_emulator.c seeded.c semecs_keys.c)

$(BUILD)/semecs-writes: $(SEMECS_WRITES) $(BUILD)/libtow.a
	@$(CC) $(TOW_CFLAGS) -Idevice/tests $(CFLAGS) $^ -o $@

.PHONY: bench-semecs
bench-semecs: $(BUILD)/towrope $(BUILD)/semecs-writes
	go run ./bench/semecs -towrope $< -writes $(BUILD)/semecs-writes -json $(BUILD)/bench-semecs.json
