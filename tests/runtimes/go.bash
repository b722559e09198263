# shellcheck shell=bash
# Builds the Go workload. PERFRIG_TEST_GO names another `go` to try.
GO=${PERFRIG_TEST_GO:-go}

# go_build OUTPUT ARGUMENT...: leaves OUTPUT.full, and OUTPUT without symbols or DWARF.
go_build() {
	local output=$PWD/$1
	need "$GO"
	(cd "$ROOT/tests/runtimes/go" &&
		GOCACHE=$PERFRIG_BUILD/tests/runtimes/go-cache GO111MODULE=off GOFLAGS='' \
			"$GO" build -o "$output.full" "${@:2}")
	"${STRIP:-strip}" -o "$output" "$output.full"
}
