# What a witness costs the gateway, to compute and to serve, and how fast it serves DNSSEC proofs.
.PHONY: bench-gateway
bench-gateway: $(BUILD)/towrope
	go run ./bench/gateway -towrope $< -json $(BUILD)/bench-gateway.json
