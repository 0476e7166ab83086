# libtow as an Arduino library, and its sketch for an Uno. See docs/sensor-firmware.md.
ARDUINO := $(BUILD)/arduino
ARDUINO_LIBRARY := $(ARDUINO)/libraries/Towrope
ARDUINO_PORT := device/ports/arduino
ARDUINO_SKETCH := examples/Sensor/Sensor.ino

$(ARDUINO_LIBRARY)/library.properties: $(wildcard device/include/tow/* device/src/*/* device/arch/avr/* \
		$(ARDUINO_PORT)/*.*) $(ARDUINO_PORT)/$(ARDUINO_SKETCH)
	@rm -rf $(@D) && mkdir -p $(@D)/src
	@cp -pR device/include/tow device/src/* device/arch/avr $(ARDUINO_PORT)/Towrope.h $(@D)/src
	@cp -pR $(ARDUINO_PORT)/examples $(@D)
	@{ cat $(ARDUINO_PORT)/library.properties; \
		sed -n 's/^#define TOW_VERSION "\(.*\)"/version=\1/p' device/include/tow/version.h; } >$@

# Debian's avr-gcc lacks DECIMAL_DIG in C++, which the core needs.
$(ARDUINO)/Sensor.bin: $(ARDUINO_LIBRARY)/library.properties
	@mkdir -p $(ARDUINO)/uno
	@arduino-builder -compile -hardware /usr/share/arduino/hardware -hardware /usr/share/arduino-builder \
		-tools /usr/bin -libraries $(ARDUINO)/libraries -build-path $(abspath $(ARDUINO)/uno) \
		-prefs compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__ -fqbn arduino:avr:uno \
		$(ARDUINO_LIBRARY)/$(ARDUINO_SKETCH)
	@avr-objcopy -O binary -j .text -j .data $(ARDUINO)/uno/Sensor.ino.elf $@

.PHONY: arduino
arduino: $(ARDUINO)/Sensor.bin

test-go: arduino
