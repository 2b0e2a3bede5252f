# make protocol writes the end of docs/protocol.md from the op table. make check-protocol, which is
# part of make unit, fails if it is out of date.

.PHONY: protocol check-protocol

$(BUILD)/tests/print-protocol: $(BUILD)/obj/tests/protocol/main.o $(BUILD)/shared.a
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/protocol.md: $(BUILD)/tests/print-protocol docs/protocol.md
	{ sed '/^<!-- The rest is generated/q' docs/protocol.md && $<; } > $@.new && mv $@.new $@

protocol: $(BUILD)/protocol.md
	cp $< docs/protocol.md

check-protocol: $(BUILD)/protocol.md
	@diff -u docs/protocol.md $< || { echo "docs/protocol.md is out of date: run make protocol."; exit 1; }

unit: check-protocol
