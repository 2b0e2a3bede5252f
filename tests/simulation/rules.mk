# make simulate [STEPS=N] [SEED=N] runs the broker's rules against seeded clients and faults.
# make unit runs a short one.

STEPS ?= 1000000

.PHONY: simulate simulate-briefly

$(BUILD)/tests/simulate: $(BUILD)/obj/tests/simulation/main.o $(call objects,tests/simulation/*.c) \
                         $(BUILD)/broker.a $(BUILD)/shared.a
	@mkdir -p $(@D)
	$(LINK)

simulate: $(BUILD)/tests/simulate
	$< $(STEPS) $(or $(SEED),1)

simulate-briefly: $(BUILD)/tests/simulate
	G_SLICE=always-malloc $< 30000 1

unit: simulate-briefly
