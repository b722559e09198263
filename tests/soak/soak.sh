#!/usr/bin/env bash
# soak.sh SECONDS ARCH SEED: records a board of its own again and again, under a changing mix of CPU
# starvation, memory pressure, hotplug and a slow link. It fails on a wrong name, an uncounted loss
# or a killed bystander, and keeps the recordings that show it.
# shellcheck disable=SC2016 # the board's shell expands its own variables
set -euo pipefail

seconds=$1 arch=$2 RANDOM=$3
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
device=qemu:$arch
spare_megabytes=19 link_bytes_per_second=30000
recordings=0 failures=0 with_lost_samples=0 with_lost_mappings=0
export PERFRIG_BOARD_DIR=$work/board
# shellcheck source=../record/session/swapper.bash
source "$here/../record/session/swapper.bash"

clean_up() {
	"$PERFRIG" board stop "$device"
	if ((failures)); then echo "The evidence is in $work."; else rm -rf "$work"; fi
}

on_board() {
	"$PERFRIG" board shell "$device" -- "$@"
}

set_up() {
	local cc=aarch64-linux-gnu-gcc files=symfs/root
	[[ $arch != armhf ]] || cc=arm-linux-gnueabihf-gcc
	mkdir -p $files
	build_swapper $files $cc
	$cc -O1 "$here/../record/session/throttle.c" -o $files/throttle
	cp "$here/strain.sh" $files
	printf '#!/bin/sh\n[ "$2" = record ] || exec "$@"\n"$@" | /root/throttle %d\n' $link_bytes_per_second >$files/slowly
	chmod +x $files/*
	"$PERFRIG" board start "$device" >/dev/null
	tar -c -C $files . | on_board tar -x -o -C /root
	on_board sh -c 'mkdir -p /mnt && mount -t tmpfs -o size=2g none /mnt'
	console=$("$PERFRIG" board status "$device" | sed -n 's/^console: //p')
}

# Only the last part is freed again, since filling the whole memory is slow.
set_memory_pressure() {
	on_board sh -c 'rm -f /mnt/last
		fill() { dd if=/dev/zero of=$1 bs=1M count=$(awk "/MemAvailable/ { print int(\$2 / 1024) - $2 }" /proc/meminfo) 2>/dev/null; }
		[ -e /mnt/most ] || fill /mnt/most 120
		[ $0 = 0 ] || fill /mnt/last $1' "$1" $spare_megabytes
}

# samples KEY VALUE [OPTIONS...], or all of them for an empty value.
samples() {
	"$PERFRIG" report --symfs symfs --format tsv --no-children --sort "$1" "${@:3}" 2>/dev/null |
		awk -F '\t' -v key="$1" -v value="$2" '
			NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
			value == "" || $column[key] == value { sum += $column["samples"] }
			END { print sum + 0 }'
}

health() {
	"$PERFRIG" info 2>/dev/null | awk -v key="$1" '$1 == key { print $2 }'
}

complain() {
	echo "FAILED: $1"
	failures=$((failures + 1))
	mkdir -p "recording-$recordings"
	cp perf.data errors "$console" "recording-$recordings" || true
}

# Under starvation the agent has the lowest priority, and is also stopped now and then.
record_once() {
	local options=(-m 64K) steps=() round=("churn=$((RANDOM % 400 + 400))" load touch=1500 spin=3000 unload) strains=()
	((is_starved == 0)) || strains+=(cpu cpu) steps+=(renice) round=(stop "${round[@]}" go switch=20 "${round[@]}")
	# Small rings overflow sooner, but the default ones of -g are those that could do harm.
	[[ $is_short == 0 || $mode == count ]] || options=()
	((is_plugged == 0)) || strains+=(hotplug)
	((is_slow == 0)) || options+=(--sudo /root/slowly)
	if [[ $mode == system ]]; then options+=(-a -g -e cpu-clock); else options+=(-e page-faults -c 1); fi
	set_memory_pressure "$is_short"
	on_board sh -c ': >/tmp/straining; for kind; do ./strain.sh $kind & done; wait' sh "${strains[@]}" &
	rm -f perf.data
	status=0
	"$PERFRIG" record --device "$device" "${options[@]}" -- \
		./swapper "${steps[@]}" repeat=$((is_starved ? 3 : 6)) "${round[@]}" >faults 2>errors || status=$?
	on_board rm /tmp/straining
	wait $!
}

# Each page fault is a sample, so the workload knows how many were taken.
check_count() {
	local taken difference
	taken=$(<faults) difference=$((kept + lost - taken))
	echo "    $taken taken, $((kept + lost)) kept or counted as lost"
	((${difference#-} * 50 <= taken)) || complain "kept and lost samples are not within 2% of those taken"
}

# The workload ran all the time, so it has samples or counted losses, and hotplug has been told.
check_system() {
	(($(samples comm swapper) + lost > 0)) || complain "the workload has no samples, and none were counted as lost"
	((is_plugged == 0 || $(health unsampled_ns) > 0)) || complain "a CPU came and went in silence"
}

check_recording() {
	if grep 'Killed process' "$console" | grep -v perfrig-agent; then
		complain "a bystander was killed"
		exit 1
	fi
	if ((status)); then
		complain "record ended with status $status: $(<errors)"
		return
	fi
	kept=$(samples comm '') lost=$(health lost_samples)
	echo "    $kept samples, $(samples symbol runs) named in the library, $(samples dso '[in doubt]') in doubt;" \
		"lost: $lost samples, $(health lost_switches) switches, $(health lost_task_records) task records"
	with_lost_samples=$((with_lost_samples + (lost > 0)))
	with_lost_mappings=$((with_lost_mappings + ($(health lost_task_records) > 0)))
	(($(samples symbol never_runs) == 0)) || complain "samples were given to code that never ran"
	(($(health misordered_records) + $(health damaged_bytes) == 0)) || complain "the recording is out of order or damaged"
	"check_$mode"
}

cd "$work"
trap clean_up EXIT
set_up
set_memory_pressure 0
SECONDS=0
modes=(count system)
while ((SECONDS < seconds)); do
	# The first recording of each mode has every strain.
	mix=$((recordings < 2 ? 15 : RANDOM % 16)) mode=${modes[recordings % 2]}
	is_starved=$((mix & 1)) is_short=$((mix >> 1 & 1)) is_plugged=$((mix >> 2 & 1)) is_slow=$((mix >> 3))
	recordings=$((recordings + 1))
	echo "$recordings: $mode; starved=$is_starved short-of-memory=$is_short hotplug=$is_plugged slow-link=$is_slow"
	record_once
	check_recording
done
((with_lost_samples && with_lost_mappings)) || complain "the strain was too light to test losses"
echo "$recordings recordings in $SECONDS s: $with_lost_samples lost samples, $with_lost_mappings lost mappings, $failures failures"
((failures == 0))
