# shellcheck shell=bash
# What the tests of `perfrig record` share. Load it after common and boards.

# build_burner OUTPUT [COMPILER [FLAGS...]]
build_burner() {
	"${2:-cc}" -O1 -g -pthread -fno-omit-frame-pointer -Wl,--build-id "${@:3}" \
		"$ROOT/tests/record/session/burner.c" -o "$1"
}

prepare_file() {
	build_burner "$BATS_FILE_TMPDIR/burner"
}

prepare_test() {
	need perf
	need_local_recording
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR/burner" .
	# Stock perf keeps a cache in the home directory.
	export HOME=$PWD
	STARTED=()
}

# Starts the words in the background, until the test ends. $! is the process.
start() {
	"$@" 3>&- &
	STARTED+=($!)
}

# start_burner PROGRAM [ARGUMENTS...]: also waits until it runs.
start_burner() {
	BURNER_READY=ready start "$@"
	wait_until test -e ready
	rm ready
}

stop_started() {
	local pid
	for pid in $(jobs -p); do
		[[ " ${STARTED[*]} " != *" $pid "* ]] || { kill -KILL "$pid" && wait "$pid"; } 2>/dev/null || true
	done
}

needs_privilege() {
	need_root "see the kernel and the whole system"
}

# perf_samples FIELD [VALUE]: how many samples stock perf finds in perf.data with that value.
perf_samples() {
	perf script -G -F "$1" 2>/dev/null | VALUE=${2:-} awk '!ENVIRON["VALUE"] || $NF == ENVIRON["VALUE"] { n++ } END { print n + 0 }'
}

# samples [KEY VALUE [REPORT_OPTIONS...]]: the same, from perfrig.
samples() {
	perfrig report --format tsv --no-children --sort "${1:-comm}" "${@:3}" 2>/dev/null | tsv_sum samples "${@:1:2}"
}

# health KEY: a count from `perfrig info`.
health() {
	perfrig info 2>/dev/null | awk -v key="$1" '$1 == key { print $2; found = 1 } END { exit !found }'
}

has_samples() {
	local count
	[[ -e perf.data ]] && count=$(samples "${@:2}") && ((count >= $1))
}

is_gone() {
	[[ ! -e /proc/$1 ]] || grep -q '^State:.Z' "/proc/$1/status"
}

child_of() {
	local children
	children=$(<"/proc/$1/task/$1/children")
	echo "${children%% *}"
}
