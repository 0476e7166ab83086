.PHONY: bench-broker

bench-broker: $(BUILD)/towrope
	go run ./bench/broker -towrope $< -dir $(BUILD) -json $(BUILD)/bench-broker.json
	go run ./bench/broker -towrope $< -dir $(BUILD) -overload -json $(BUILD)/bench-overload.json
