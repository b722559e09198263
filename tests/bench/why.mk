$(BUILD)/bench/rally: tests/bench/rally.c include/perfrig/marker.h
	$(call step,CC,$<) $(HOST_CC) $(LANGUAGE_FLAGS) -O2 -g -fno-omit-frame-pointer -pthread $< -o $@

.PHONY: bench bench-why
bench: bench-why
bench-why: all $(BUILD)/bench/rally
	@tests/bench/why.sh $(BUILD)
