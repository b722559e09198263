# `make test` runs everything; `make test TESTS=tests/base` runs a folder or a file.
# `make test-quick` runs the tests that need no board, browser, privilege, live sampling or ../shared.
UNIT_SOURCES := $(filter %_test.c,$(call sources_in,tests))
SUPPORT_SOURCES := $(wildcard tests/support/*.c)
TESTS ?= tests
SELECTED_UNITS := $(patsubst %.c,$(BUILD)/%, \
	$(filter $(TESTS) $(addsuffix /%,$(TESTS:/=)),$(UNIT_SOURCES)))

# With gcc's shared runtimes, UBSan ignores the log_path through which tests/run learns of its reports.
ifeq ($(SANITIZE)$(findstring clang,$(HOST_CC)),1)
override LDFLAGS += -static-libasan -static-libubsan
endif

$(BUILD)/objects/tests/%.o: private HOST_FLAGS += -Itests

$(BUILD)/libsupport.a: $(call objects_of,$(SUPPORT_SOURCES))
	$(call step,AR) rm -f $@ && ar rcsTP $@ $^

$(patsubst %.c,$(BUILD)/%,$(UNIT_SOURCES)): $(BUILD)/%: $(BUILD)/objects/%.o \
		$(BUILD)/libsupport.a $(LIBRARY)
	$(call step,LINK) $(HOST_LINK) $^ $(HOST_LIBS) -lcmocka -o $@

.PHONY: test test-quick test-programs
test-programs: all $(SELECTED_UNITS)

test test-quick: test-programs
	@PERFRIG_BUILD=$(call quote,$(abspath $(BUILD))) tests/run $(if $(filter test-quick,$@),--quick) $(TESTS)

-include $(patsubst %.c,$(BUILD)/objects/%.d,$(UNIT_SOURCES) $(SUPPORT_SOURCES))
