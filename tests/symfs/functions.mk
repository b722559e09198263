SCORE_FUNCTIONS := tests/symfs/elf/score_functions

$(BUILD)/$(SCORE_FUNCTIONS): $(BUILD)/objects/$(SCORE_FUNCTIONS).o $(LIBRARY)
	$(call step,LINK) $(HOST_LINK) $^ $(HOST_LIBS) -o $@

test-programs: $(BUILD)/$(SCORE_FUNCTIONS)

-include $(BUILD)/objects/$(SCORE_FUNCTIONS).d
