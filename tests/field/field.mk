.PHONY: test-field
test-field: all
	PERFRIG_BUILD=$(call quote,$(abspath $(BUILD))) tests/field/field.sh $(FIELD_STEPS)
