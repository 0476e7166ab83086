# The driver that the Go tests in tests/dnsvalidator run. It borrows tow-device's sockets.
DNS_DRIVER_SOURCES := tests/dnsvalidator/driver/dns_driver.c \
	$(filter-out %/tow_device.c,$(DEVICE_SOURCES))

$(BUILD)/checked/dns-driver: $(DNS_DRIVER_SOURCES:%.c=$(BUILD)/checked/%.o) $(BUILD)/checked/libtow.a
	@$(CC) $(SANITIZE) $^ $(DEVICE_LDLIBS) -o $@

test-go: $(BUILD)/checked/dns-driver
