ANDROID_COMPOSE := $(BUILD)/tests/android/compose

$(ANDROID_COMPOSE): $(BUILD)/objects/tests/android/compose.o $(BUILD)/libsupport.a $(LIBRARY)
	$(call step,LINK) $(HOST_LINK) $^ $(HOST_LIBS) -lcmocka -o $@

test-programs: $(ANDROID_COMPOSE)

-include $(BUILD)/objects/tests/android/compose.d
