# `make soak` records an emulated board under every kind of strain. It is too slow for CI.
SOAK_SECONDS ?= 600
SOAK_ARCH ?= armhf
SOAK_SEED ?= 1

.PHONY: soak
soak: all
	@PERFRIG=$(call quote,$(abspath $(PERFRIG))) tests/soak/soak.sh $(SOAK_SECONDS) $(SOAK_ARCH) $(SOAK_SEED)
