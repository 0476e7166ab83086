# The CoAP client as a bare command, for its test against libcoap.
COAP_REQUEST := tests/coap/testdata/request.c
TIDY_FLAGS_$(COAP_REQUEST) := -D_DEFAULT_SOURCE

$(BUILD)/checked/coap-request: $(COAP_REQUEST) $(BUILD)/checked/libtow.a
	@$(CC) $(TOW_CFLAGS) -D_DEFAULT_SOURCE $(SANITIZE) $^ -o $@

test-go: $(BUILD)/checked/coap-request
