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

# go_fold OPTION...: leaves perf.data's user stacks in `stacks`, and the summary in `notes`.
go_fold() {
	perfrig export --format folded "$@" 2>notes | sed -E 's/^[^;]*;//; s/;[^;]*_\[k\]//g; s/_\[i\]//g' >stacks
}

complete_share() {
	sed -n 's/.*Stacks: \([0-9.]*\)% complete.*/\1/p' notes
}

# assert_go_callers FUNCTION CALLERS: it is seen, and always has those callers.
assert_go_callers() {
	assert_equal "$(grep -oP "^.*;\Q$1\E(?=[; ])" stacks |
		sed -E 's/main.main.(func|gowrap)1/GO/' | sort -u)" "runtime.goexit;GO;main.repeat;$2;$1"
}
