# The batch driver that the Go tests in tests/rsa run. It borrows all of tow-device but its main.
RSA_DRIVER_SOURCES := tests/rsa/driver/rsa_driver.c $(filter-out %/tow_device.c,$(DEVICE_SOURCES))

$(BUILD)/checked/rsa-driver: $(RSA_DRIVER_SOURCES:%.c=$(BUILD)/checked/%.o) $(BUILD)/checked/libtow.a
	@$(CC) $(SANITIZE) $^ $(DEVICE_LDLIBS) -o $@

test-go: $(BUILD)/checked/rsa-driver
