# perfrig-annotate, the disassembler. libopcodes is GPLv3 and changes its soname with each release,
# so nothing else links it. Without it the rest still builds, and `annotate` says what to install.
ANNOTATE_LIBS ?= -lopcodes-multiarch -lbfd-multiarch
ANNOTATE_HELPER := $(BUILD)/libexec/perfrig/perfrig-annotate
ANNOTATE_SOURCES := $(wildcard report/annotate/helper/*.c)
ANNOTATE_LIBRARY_FILES = $(realpath $(foreach name,$(filter -l%,$(ANNOTATE_LIBS)), \
	$(shell $(HOST_CC) -print-file-name=lib$(name:-l%=%).so)))
# Styled output came with binutils 2.39.
ANNOTATE_PROBE := int main(void) { return !disassembler(bfd_arch_arm, dis_style_text, 0, 0); }

all: $(ANNOTATE_HELPER)

$(BUILD)/annotate-libraries: FORCE
	$(call remember,$(ANNOTATE_LIBS) $(ANNOTATE_LIBRARY_FILES))

$(ANNOTATE_HELPER): $(ANNOTATE_SOURCES) $(wildcard report/annotate/helper/*.h) \
		report/annotate/protocol.h $(call objects_of,$(call sources_in,base arch)) \
		$(BUILD)/annotate-libraries
	@rm -f $@; echo '$(ANNOTATE_PROBE)' | $(HOST_CC) $(CPPFLAGS) -DPACKAGE -include dis-asm.h -x c - \
		$(LDFLAGS) $(ANNOTATE_LIBS) -o /dev/null 2>/dev/null || exit 0; \
	$(subst @printf,printf,$(call step,LINK)) $(HOST_CC) $(HOST_FLAGS) $(LDFLAGS) $(filter %.c %.o,$^) \
		$(ANNOTATE_LIBS) -o $@
