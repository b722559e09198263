#!/usr/bin/env bats
# `perfrig why` on the planted causes of planted.c, as tests/recordings/why.sh recorded them.
# shellcheck disable=SC2016 # the backquotes are the output's own
load ../../support/common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	use_recording why
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# why RECORDING FLAG...: the answer, with its sentences unwrapped.
why() {
	local symfs=arm64
	[[ $1 != armhf ]] || symfs=armhf
	perfrig why -i "$1.data" --symfs $symfs "${@:2}" 2>/dev/null | perl -0777 -pe 's/\n {4}(?=\S)/ /g'
}

rows() {
	why "$@" --format tsv
}

# first_cause MARKER ROW_PATTERN SENTENCE_PATTERN: on both boards, the first row and the first finding.
first_cause() {
	local arch row finding
	for arch in armhf arm64; do
		row=$(rows $arch --marker "$1" | tsv_columns cause stack culprit_comm culprit_stack chain chain_end | sed -n 1p | tr '\t' '|')
		finding=$(why $arch --marker "$1" | sed -n 3p)
		# shellcheck disable=SC2053 # they are patterns
		[[ $row == $2 && $finding == *'% of the excess'*': '$3 ]] || fail "on $arch:" "$row" "$finding" || return
		refute_contains "$(why $arch --marker "$1")" decoy || return
	done
}

# marked_ns RECORDING MARKER LEAST_MS: the lengths of those intervals, in all.
marked_ns() {
	perfrig markers -i "$1.data" --marker "$2" --marker-min "$3" --format tsv 2>/dev/null | tsv_sum duration_ns
}

# slowest RECORDING MARKER: sets `tid`, `start_ns`, `length_ns` and `range` for its longest interval.
slowest() {
	read -r length_ns start_ns tid < <(perfrig markers -i "$1.data" --marker "$2" --format tsv |
		tsv_columns duration_ns time_ns tid | sort -n | tail -n 1)
	printf -v range '%d.%09d,%d.%09d' $((start_ns / 10 ** 9)) $((start_ns % 10 ** 9)) \
		$(((start_ns + length_ns) / 10 ** 9)) $(((start_ns + length_ns) % 10 ** 9))
}

@test "extra work" {
	first_cause work 'running|audio;*;callback;rebuild_filter;burn|||audio|' 'running in `burn`.'
	assert_contains "$(why armhf --marker work)" 'callback > rebuild_filter > burn'
}

@test "a lock held across a sleep" {
	first_cause lock 'blocked|audio;*;read_config;*futex*|saver|saver;*;flush_to_flash;*|audio;saver|timer' \
		'blocked in `read_config` (*) until *`saver` woke it. `saver` was asleep in `nap` (*) until a timer woke it.'
	assert_contains "$(why arm64 --marker lock)" '3 of 24 `lock` intervals took 251 ms to 265 ms; the usual is 13.5 ms.'
}

@test "a chain through two threads" {
	first_cause chain 'blocked|*;read_config;*|indexer|*;compact_index;burn|audio;loader;indexer|' \
		'blocked in `read_config`*`loader` was blocked in `look_up`*`indexer` was running in `burn`.'
}

@test "a real-time hog" {
	first_cause hog 'preempted|*;callback;*|hog|hog;*;spin_motor;burn|audio;hog|' \
		'pre-empted in `callback` by *`hog` (real time)*`hog` was running in `burn`.'
}

@test "priority inversion" {
	first_cause inversion 'blocked|*;read_config;*|hog|*;spin_motor;burn|audio;logger;hog|' \
		'blocked in `read_config`*`logger` was pre-empted*`hog`*This is priority inversion*'
	refute_contains "$(why arm64 --marker hog --marker chain --marker lock)" inversion
}

@test "page faults" {
	first_cause faults 'running|*;touch_pages;*_fault_\[k\]|||audio|' 'running in `touch_pages`: 6?% in page faults*'
}

@test "a slow pipe from another process" {
	first_cause pipe 'blocked|*;read_block;*pipe_read*|producer|*;fetch_block;*|audio;producer|timer' \
		'blocked in `read_block`*until `producer` woke it. `producer` was asleep*'
}

@test "the parts add up to the intervals, to the nanosecond" {
	for recording in armhf arm64; do
		for least in 0 150; do
			table=$(rows $recording --marker-min $least)
			for marker in work lock chain hog inversion faults pipe; do
				assert_equal "$(tsv_sum ns marker $marker <<<"$table")" "$(marked_ns $recording $marker $least)"
			done
			assert_equal "$(tsv_columns cause <<<"$table" | sort -u | xargs)" 'blocked interrupted preempted running'
		done
	done
	assert_equal "$(rows plain --marker-min 0 --marker lock | tsv_sum ns)" "$(marked_ns plain lock 0)"
}

@test "the largest excess comes first, and the ordinary intervals' share is taken off" {
	rows arm64 | tsv_columns excess_ns | sort -c -rn
	ticks() { rows arm64 --marker lock "$@" | tsv_columns ns excess_ns chain interrupt | grep $'\taudio\tarch_timer$'; }
	read -r slow_ns excess_ns _ < <(ticks)
	read -r all_ns _ < <(ticks --marker-min 0)
	assert_equal "$excess_ns" $((slow_ns - (all_ns - slow_ns) * 3 / 21))
	((excess_ns != slow_ns))
}

@test "a thread and a time" {
	slowest arm64 lock
	table=$(rows arm64 --tid "$tid" --time "$range")
	assert_equal "$(tsv_sum ns <<<"$table")" "$length_ns"
	assert_equal "$(tsv_sum excess_ns <<<"$table")" "$length_ns"
	assert_equal "$(tsv_columns culprit_comm <<<"$table" | sed -n 1p)" saver
	# With no thread, the time picks among the slow intervals.
	assert_equal "$(rows arm64 --time "$range" | tsv_sum ns)" "$length_ns"
}

@test "a thread's running time agrees with perfrig threads" {
	read -r decoy cpu_ns < <(perfrig threads -i arm64.data --comms decoy-busy --format tsv | tsv_columns tid cpu_ns)
	table=$(rows arm64 --tid "$decoy")
	assert_between $(($(tsv_sum ns cause running <<<"$table") + $(tsv_sum ns cause interrupted <<<"$table"))) \
		$((cpu_ns * 99 / 100)) $((cpu_ns * 101 / 100))
}

@test "JSON has the same rows, and no culprit is null" {
	need node
	why arm64 --marker work --format json | node -e 'const [row] = JSON.parse(require("fs").readFileSync(0));
		require("assert").deepStrictEqual([row.marker, row.cause, row.culprit_tid, row.ns > 4e8], ["work", "running", null, true]);'
}

@test "without tracepoints it tells what switches and samples prove, and what is missing" {
	text=$(why plain)
	assert_contains "$text" 'running in `rebuild_filter`'
	assert_contains "$text" 'pre-empted by a thread named `hog`. `hog` was running in `spin_motor`.'
	assert_contains "$text" 'blocked; what woke it was not recorded.'
	assert_contains "$text" 'There are no wake-up tracepoints'
	assert_contains "$text" 'There are no call graphs'
	text=$(why off-cpu)
	assert_contains "$text" 'blocked in `read_config` (futex); what woke it was not recorded.'
	refute_contains "$text" saver
}

@test "where switches are missing, the time is unknown and nobody is blamed for it" {
	slowest arm64 hog
	# This turns the switch records of that interval into records that say nothing.
	FROM=$start_ns TO=$((start_ns + length_ns)) perl -0777 -pe '
		my ($at, $size) = unpack "x40 Q< Q<";
		for (my $end = $at + $size; $at < $end; $at += $size) {
			(my $type, $size) = unpack "V x2 v", substr $_, $at, 8;
			my $time = unpack "Q<", substr $_, $at + $size - 24, 8;
			substr($_, $at, 1) = "\6" if $type == 15 && $time > $ENV{FROM} && $time < $ENV{TO};
		}' arm64.data >holed.data
	table=$(rows holed --tid "$tid" --time "$range")
	assert_equal "$(tsv_sum ns <<<"$table")" "$length_ns"
	assert_between "$(tsv_sum ns cause unknown <<<"$table")" 19e7 "$length_ns"
	assert_empty "$(tsv_columns culprit_comm <<<"$table" | xargs)"
	assert_contains "$(why holed --tid "$tid" --time "$range")" 'the events of that time are missing'
}

@test "with no switches, running time is estimated from samples" {
	use_recording boards local.data 'local/*'
	run -0 perfrig why -i local.data --symfs local --comms camera
	assert_contains "$output" 'There are no context switches'
	assert_equal "$(perfrig why -i local.data --symfs local --comms camera --format tsv | tsv_columns cause | sort -u | xargs)" 'running unknown'
}

@test "it says so when nothing is slow, or the question selects nothing" {
	assert_contains "$(why arm64 --marker lock --marker-min 5000)" 'None of 24 `lock` intervals counts as slow'
	assert_equal "$(rows arm64 --marker-min 5000 | wc -l)" 1
	run -1 perfrig why -i arm64.data --marker nosuch
	assert_contains "$output" "no marker 'nosuch'"
	run -1 perfrig why -i arm64.data --tid 99999
	assert_contains "$output" 'no switch or sample of that thread'
	run -1 perfrig why -i arm64.data --comms audio --time 1,2
	assert_contains "$output" 'not recorded at that time'
	use_recording boards rivals-local.data
	run -1 perfrig why -i rivals-local.data
	assert_contains "$output" 'perfrig_mark_begin()'
}
