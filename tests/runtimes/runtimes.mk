GO_PROBE := $(BUILD)/tests/runtimes/go_probe

$(GO_PROBE): $(BUILD)/objects/tests/runtimes/go_probe.o $(LIBRARY)
	$(call step,LINK) $(HOST_LINK) $^ $(HOST_LIBS) -o $@

test-programs: $(GO_PROBE)

-include $(BUILD)/objects/tests/runtimes/go_probe.d
