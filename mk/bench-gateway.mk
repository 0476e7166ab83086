# What a witness costs the gateway, to compute and to serve.
.PHONY: bench-gateway
bench-gateway: $(BUILD)/towrope
	go run ./bench/gateway -towrope $< -json $(BUILD)/bench-gateway.json
