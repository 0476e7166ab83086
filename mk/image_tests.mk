# The example that the Go tests in tests/image run.
UPDATE_CHECK_SOURCES := $(wildcard device/examples/update_check/*.c)

$(CHECKED)/update-check: $(UPDATE_CHECK_SOURCES:%.c=$(CHECKED)/%.o) $(CHECKED)/libtow.a
	@$(CC) $(SANITIZE) $^ -o $@

test-go: $(CHECKED)/update-check
