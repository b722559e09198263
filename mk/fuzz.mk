# `make fuzz` runs each tests/fuzz/NAME_fuzz.c, or just FUZZER=NAME, under ASan and UBSan.
FUZZERS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZER ?= $(FUZZERS)
FUZZ_SECONDS ?= 600
FUZZ_CFLAGS := -O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

# Without libFuzzer, a small main replays the kept cases as part of `make test`.
FUZZ_MAIN := $(if $(FUZZING),,$(BUILD)/objects/tests/fuzz/replay.o)
$(FUZZERS:%=$(BUILD)/tests/fuzz/%): $(BUILD)/tests/fuzz/%: $(BUILD)/objects/tests/fuzz/%_fuzz.o \
		$(FUZZ_MAIN) $(BUILD)/libsupport.a $(LIBRARY)
	$(call step,LINK) $(HOST_LINK) $(if $(FUZZING),-fsanitize=fuzzer) $(filter %.o,$^) $(filter %.a,$^) \
		$(HOST_LIBS) -lcmocka -o $@

# The library holds none of the agent's code.
$(BUILD)/tests/fuzz/btf: $(call objects_of,record/agent/btf_names.c)
$(BUILD)/tests/fuzz/mountinfo: $(call objects_of,record/agent/outer_paths.c record/agent/proc.c)

test-programs: $(if $(filter tests tests/ tests/fuzz%,$(TESTS)),$(FUZZERS:%=$(BUILD)/tests/fuzz/%))

.PHONY: fuzz
fuzz:
	$(MAKE) FUZZING=1 BUILD=build/fuzz HOST_CC=clang CFLAGS='$(FUZZ_CFLAGS)' \
		$(FUZZER:%=build/fuzz/tests/fuzz/%)
	for name in $(FUZZER); do \
		mkdir -p build/fuzz/corpus/$$name && \
		build/fuzz/tests/fuzz/$$name -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
			-close_fd_mask=3 -verbosity=0 -print_final_stats=1 \
			-artifact_prefix=build/fuzz/$$name- \
			build/fuzz/corpus/$$name tests/fuzz/cases/$$name || exit; \
	done

-include $(FUZZERS:%=$(BUILD)/objects/tests/fuzz/%_fuzz.d) $(wildcard $(BUILD)/objects/record/agent/*.d)
