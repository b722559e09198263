.PHONY: bench bench-trace
bench: bench-trace
bench-trace: all
	@tests/bench/trace.sh $(BUILD)
