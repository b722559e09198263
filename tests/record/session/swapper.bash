# shellcheck shell=bash
# Builds the workload of swapper.c, for tests and for the soak.

# build_swapper DIRECTORY [COMPILER]
build_swapper() {
	local sources cc=${2:-cc} pair
	sources=$(dirname "${BASH_SOURCE[0]}")
	"$cc" -O1 -g -Wl,--build-id "$sources/swapper.c" -o "$1/swapper"
	for pair in idle:never_runs busy:runs; do
		"$cc" -O1 -g -shared -fPIC -nostartfiles -Wl,--build-id -DNAME="${pair#*:}" \
			"$sources/swapper_library.c" -o "$1/${pair%:*}.so"
	done
}
