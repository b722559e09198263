#!/usr/bin/env bats
# Detached recordings of this machine, each in a store of its own.
# shellcheck disable=SC2016 # inner shells expand these
load ../../support/common
load ../../support/boards
load ../session/recording

setup_file() { prepare_file; }
setup() {
	prepare_test
	STORE=perfrig-store-$EUID
}
teardown() {
	perfrig collect --store "$BATS_TEST_TMPDIR" --stop --list >/dev/null
	stop_started
}

# listed COLUMN...
listed() {
	perfrig collect --store . --list --format tsv | tsv_columns "$@"
}

agent_pid() {
	listed state pid | awk '$1 == "running" { print $2 }'
}

has_ended() {
	[[ -z $(agent_pid) ]]
}

has_states() {
	[[ $(listed state | xargs) == "$1" ]]
}

# For a fifth of a second.
has_run() {
	(($(cut -d ' ' -f 14 "/proc/$1/stat") >= 20))
}

has_stored() {
	local count
	count=$(samples comm burner -i "$STORE"/*.perfrig) && ((count >= $1))
}

@test "it outlives the host, is fetched while it grows, and is removed once it has ended" {
	# The output is read to its end, so an agent that kept a stream open would hang this.
	run -0 perfrig record --detach --store . -g -- sh -c 'echo hello; exec ./burner 0'
	assert_contains "$output" "for at most 24 h and"
	wait_until has_stored 50
	assert_equal "$(stat -c %a "$STORE" "$STORE"/*.perfrig | xargs)" "700 600"
	run -0 perfrig collect --store . -o early.data
	assert_contains "$output" "still being recorded"
	assert_equal "$(listed state | xargs)" "running growing"

	command=$(child_of "$(child_of "$(child_of "$(agent_pid)")")")
	perfrig collect --store . --stop --list
	is_gone "$command"
	perfrig script -i "$STORE"/*.perfrig >by-hand.txt
	run -0 perfrig collect --store .
	assert_contains "$output" hello
	assert_empty "$(ls "$STORE")"
	assert_equal "$(health finished)" yes
	assert_same_lines <(perfrig script) by-hand.txt
	assert_equal "$(perf_samples comm burner)" "$(samples comm burner)"
	assert_contains "$(perfrig export --format folded)" ';keep_burning;burn '
	assert_contains "$(perfrig info)" 'perfrig record --detach --store . -g'
	run -1 perfrig collect --store .
	assert_contains "$output" "there is no recording to fetch"
}

@test "a failure to start comes back, and leaves nothing" {
	run -1 perfrig record --detach --store . -- ./missing
	assert_contains "$output" "cannot run ./missing"
	run -2 perfrig record --detach --store . -e no-such-event -- ./burner 0
	assert_empty "$(ls "$STORE")"
}

@test "after kill -9 of either process, what was stored is readable and nothing runs on" {
	for victim in storing recording; do
		perfrig record --detach --store . -- ./burner 0
		wait_until has_stored 100
		storing=$(agent_pid)
		recording=$(child_of "$storing")
		command=$(child_of "$(child_of "$recording")")
		kill -KILL "${!victim}"
		for pid in "$storing" "$recording" "$command"; do wait_until is_gone "$pid"; done
		run -0 perfrig collect --store .
		assert_contains "$output" "perf.data was never finished"
		assert_contains "$output" "$([[ $victim == storing ]] && echo 'was cut off' || echo 'was killed')"
		has_samples 100 comm burner
		assert_equal "$(health finished)" no
		assert_empty "$(ls "$STORE")"
	done
}

@test "it ends at its limit of time" {
	perfrig record --detach --store . --duration 0.3 -- ./burner 0
	wait_until has_ended
	perfrig collect --store .
	assert_equal "$(health finished)" yes
}

@test "it ends within its limit of size, which counts what is already stored" {
	perfrig record --detach --store . --max-size 1M -g -- ./burner 0 noise
	wait_until has_ended
	assert_between "$(cat "$STORE"/* | wc -c)" 500000 $((1 << 20))
	run -0 perfrig report -i "$STORE"/*.perfrig
	assert_contains "$output" "has reached its limit of 1.0 MB"
	run -1 perfrig record --detach --store . --max-size 500K -- ./burner 0
	assert_contains "$output" "cannot record: ./$STORE has reached its limit"
}

@test "it says that the place is RAM, and leaves room on a small file system" {
	need_root "mount a file system"
	mkdir small
	run -0 unshare --mount bash -ec 'mount -t tmpfs -o size=2M small small
		perfrig record --detach --store small --duration 60 -g -- ./burner 0 noise
		while [[ $(perfrig collect --store small --list) == *running* ]]; do sleep 0.1; done
		df -k --output=avail small | tail -n 1 | tr -d " " >free
		perfrig collect --store small'
	assert_contains "$output" "will not survive a reboot"
	assert_contains "$output" "is nearly full"
	assert_between "$(<free)" 248 1024
	has_samples 50 comm burner
}

@test "a capture that others have left no room for is not lost in silence" {
	need_root "mount a file system"
	mkdir small
	# after_filling KILOBYTES: arms a window, writes that much of 2 MB, and ends the recording.
	after_filling() {
		unshare --mount bash -ec 'mount -t tmpfs -o size=2M small small
			perfrig record --detach --store small --last 1 -- ./burner 0
			dd if=/dev/zero of=small/filling bs=1K count="$0" 2>/dev/null || true
			perfrig collect --store small --stop' "$1"
	}
	run after_filling 1900
	assert_contains "$output" "is nearly full"
	run after_filling 3000
	assert_contains "$output" interrupted
}

@test "an overlay is as lasting as its upper layer" {
	need_root "mount a file system"
	mkdir layers merged
	run -0 unshare --mount bash -ec 'mount -t tmpfs -o size=12340K layers layers
		mkdir layers/{lower,upper,work}
		mount -t overlay -o lowerdir=layers/lower,upperdir=layers/upper,workdir=layers/work overlay merged
		perfrig record --detach --store merged -- true 2>seen
		umount --lazy layers
		perfrig record --detach --store merged -- true 2>hidden
		perfrig collect --store merged --stop'
	assert_contains "$(<seen)" "that place is in RAM"
	assert_contains "$(<hidden)" "If its upper layer is in RAM"
}

@test "with a window, nothing is stored until a trigger, and each capture is a file" {
	perfrig record --detach --store . --last 1 --captures 3 -g -- ./burner 0
	assert_equal "$(listed state)" running
	run -0 perfrig collect --store .
	assert_contains "$output" "has stored nothing yet"
	command=$(child_of "$(child_of "$(child_of "$(agent_pid)")")")
	wait_until has_run "$command"
	kill -USR2 "$(agent_pid)"
	wait_until has_states "running stored"
	has_stored 20
	run -0 perfrig collect --store . --stop
	assert_contains "$output" "capture 2: the recording ended"
	for file in perf.data perf-2.data; do
		assert_contains "$(perfrig export -i $file --strict --format folded)" ';keep_burning;burn '
	done
	assert_contains "$(perfrig info)" SIGUSR2
	assert_empty "$(ls "$STORE")"
}

@test "make perf-collect ends with the summary" {
	perfrig record --detach --store . -g -- ./burner 0
	wait_until has_stored 50
	run -0 make -s -f "$ROOT/mk/perf.mk" perf-collect PERF_PERFRIG="$PERFRIG_BUILD/bin/perfrig" \
		PERF_COLLECT_FLAGS='--store . --stop'
	assert_contains "$output" "main > keep_burning"
	test -e "perf-out/symfs$PWD/burner"
	run -2 make -s -f "$ROOT/mk/perf.mk" perf-collect PERF_PERFRIG="$PERFRIG_BUILD/bin/perfrig" \
		PERF_COLLECT_FLAGS='--store .'
	refute_contains "$output" keep_burning
}
