# `make lint` checks every file that changed since it last passed; LINT=DIR narrows it.
LINT = .ci arch base cli examples include mk packaging perfdata record report symfs tests toolchain workflow
lint_files = $(shell find $(wildcard $(LINT)) \( -name node_modules -o -name perf-out -o \
	-name build \) -prune -o -type f \( $1 \) -print)
C_FILES = $(call lint_files,-name '*.[ch]' -o -name '*.cc')
SHELL_FILES = $(sort $(call lint_files,-name '*.sh' -o -name '*.bash' -o -name '*.bats') \
	$(shell grep -lE '^.!.*\b(ba)?sh$$' /dev/null $(call lint_files,-perm -u+x)))
GO_FILES = $(call lint_files,-name '*.go')
WEB_FILES = $(call lint_files,-name '*.js' -o -name '*.mjs' -o -name '*.css')
# A folder with a tsconfig.json is type-checked as a whole.
TYPED_FOLDERS = $(patsubst %/tsconfig.json,%,$(wildcard $(addsuffix tsconfig.json, \
	$(sort $(dir $(WEB_FILES))))))
WEB_TOOLS := build/lint/web-tools
NPM_INSTALL := npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
BIOME := $(WEB_TOOLS)/node_modules/.bin/biome
TIDY := clang-tidy --quiet --extra-arg=-fno-caret-diagnostics \
	$(addprefix --extra-arg=,-Xclang -analyzer-config -Xclang max-nodes=10000)

build/lint/%.c.ok: %.c .clang-format .clang-tidy | $(GENERATED)
	$(call step,TIDY,$<) clang-format --dry-run --Werror $< && \
		$(TIDY) $< -- $(LANGUAGE_FLAGS) -I$(BUILD)/generated -Itests $(WARNINGS) && touch $@

build/lint/%.cc.ok: %.cc .clang-format .clang-tidy
	$(call step,TIDY,$<) clang-format --dry-run --Werror $< && \
		$(TIDY) $< -- -std=gnu++17 -Iinclude -Wall -Wextra && touch $@

build/lint/%.h.ok: %.h .clang-format
	@mkdir -p $(@D) && clang-format --dry-run --Werror $< && touch $@

build/lint/%.shell-ok: %
	$(call step,SHELL,$<) shellcheck $< && touch $@

build/lint/%.go.ok: %.go
	$(call step,GOFMT,$<) ! gofmt -d $< | grep . && touch $@

$(WEB_TOOLS)/installed: $(wildcard mk/web-lint/*.json)
	$(call step,NPM) cp $^ $(@D) && $(NPM_INSTALL) --prefix $(@D) && touch $@

# Biome checks them all in a fraction of a second.
.PHONY: lint-web
lint-web: $(WEB_TOOLS)/installed
	$(call step,BIOME,scripts and styles) $(BIOME) check --error-on-warnings $(WEB_FILES)

build/lint/%/types-ok: %/tsconfig.json %/*.js $(WEB_TOOLS)/installed
	$(call step,TSC,$*) $(WEB_TOOLS)/node_modules/.bin/tsc --project $* && touch $@

.PHONY: lint format
ifneq ($(filter lint,$(MAKECMDGOALS)),)
lint: $(C_FILES:%=build/lint/%.ok) $(GO_FILES:%=build/lint/%.ok) \
	$(SHELL_FILES:%=build/lint/%.shell-ok) \
	$(if $(WEB_FILES),lint-web) $(TYPED_FOLDERS:%=build/lint/%/types-ok)
endif

ifneq ($(filter format,$(MAKECMDGOALS)),)
format: $(if $(WEB_FILES),$(WEB_TOOLS)/installed)
	$(if $(C_FILES),clang-format -i $(C_FILES))
	$(if $(WEB_FILES),$(BIOME) check --write --linter-enabled=false $(WEB_FILES))
endif
