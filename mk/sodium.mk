# tow-device takes Ed25519 from libsodium, where that is present. SODIUM=no leaves it out.
SODIUM := $(shell echo 'int main(void) { return sodium_init(); }' | $(CC) $(CFLAGS) $(LDFLAGS) \
	-include sodium.h -x c - -lsodium -o /dev/null 2>/dev/null && echo yes)
SODIUM_USERS := device/ports/posix/dns/ed25519 device/ports/posix/sensor/sodium_key
SODIUM_OBJECTS := $(SODIUM_USERS:%=$(BUILD)/host/%.o) $(SODIUM_USERS:%=$(CHECKED)/%.o)

ifeq ($(SODIUM),yes)
DEVICE_LDLIBS += -lsodium
$(SODIUM_OBJECTS) $(SODIUM_USERS:%=$(BUILD)/lint/%.passed): TOW_CFLAGS += -DHAVE_SODIUM
endif

# Rebuilds when the library comes or goes.
$(SODIUM_OBJECTS): $(BUILD)/sodium
$(BUILD)/sodium: FORCE
	@mkdir -p $(@D)
	@echo '$(SODIUM)' | cmp -s - $@ || echo '$(SODIUM)' >$@

$(CHECKED)/tow-device-without-sodium: $(SODIUM_USERS:=.c) \
		$(filter-out $(SODIUM_OBJECTS),$(DEVICE_SOURCES:%.c=$(CHECKED)/%.o)) $(CHECKED)/libtow.a
	@$(CC) $(TOW_CFLAGS) $(SANITIZE) $^ $(filter-out -lsodium,$(DEVICE_LDLIBS)) -o $@

test-go: $(CHECKED)/tow-device-without-sodium
