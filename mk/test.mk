# Tests on this machine. C runs under AddressSanitizer and UndefinedBehaviorSanitizer.
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -Werror
CHECKED := $(BUILD)/checked

# Tests directly under device/tests also run on the simulated cores; those in host/ do not.
PORTABLE_TESTS := $(wildcard device/tests/*_test.c)
HOST_TESTS := $(PORTABLE_TESTS) $(wildcard device/tests/host/*_test.c)
TEST_SUPPORT := $(filter-out %_main.c,$(wildcard device/tests/support/*.c))
HOST_TEST_SUPPORT := $(TEST_SUPPORT) device/tests/support/host_main.c \
	$(filter-out %_test.c,$(wildcard device/tests/host/*.c))

$(CHECKED)/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(TOW_CFLAGS) -Idevice/tests $(SANITIZE) -MMD -MP -c $< -o $@

$(CHECKED)/libtow.a: $(LIB_SOURCES:%.c=$(CHECKED)/%.o)
	@rm -f $@
	@$(AR) rcs $@ $^

$(CHECKED)/tow-device: $(DEVICE_SOURCES:%.c=$(CHECKED)/%.o) $(CHECKED)/libtow.a
	@$(CC) $(SANITIZE) $^ $(DEVICE_LDLIBS) -o $@

$(CHECKED)/%_test: $(CHECKED)/%_test.o $(HOST_TEST_SUPPORT:%.c=$(CHECKED)/%.o) $(CHECKED)/libtow.a
	@$(CC) $(SANITIZE) $^ -o $@

TESTS += test-c test-go
.PHONY: test-c test-go

test-c: $(HOST_TESTS:%.c=$(CHECKED)/%)
	@for test in $^; do printf '%s: ' $${test##*/}; $$test || exit 1; done

# A file under mk/ adds to this rule whatever else its Go tests run.
test-go: build $(CHECKED)/tow-device
	go test -count=1 ./...

-include $(shell find $(CHECKED) -name '*.d' 2>/dev/null)
