#!/usr/bin/env bash
# Measures how much each set of --trace slows three workloads down, and prints a Markdown table.
# Usage: trace.sh BUILD_DIR. It works in BUILD_DIR/bench-trace, which needs 2 GB.
# shellcheck disable=SC2016 # awk and the recorded shell expand their own variables
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

root=$(cd "$(dirname "$0")/../.." && pwd)
perfrig=$(realpath "$1")/bin/perfrig
work=$(realpath "$1")/bench-trace
if ((EUID != 0)); then
	echo "bench: only root may trace, so the sets of --trace are left out" >&2
	exit 0
fi
rm -rf "$work"
mkdir "$work"
trap 'rm -rf "$work"' EXIT
cd "$work"

declare -A workloads=(
	[compile]="cc -O2 -D_GNU_SOURCE -I'$root/include' -fsyntax-only '$root'/base/*.c '$root'/perfdata/wire/*.c"
	[calls]='dd if=/dev/zero of=/dev/null bs=1 count=500000'
	[switches]='taskset -c 0 perf bench sched pipe -l 25000'
)

# run_once WORKLOAD [OPTION...]: the workload's CPU seconds, and the percentage of records lost.
run_once() {
	local timed=(bash -c 'TIMEFORMAT="%3U %3S"; { time eval "$0" &>/dev/null; } 2>timing' "${workloads[$1]}") lost=0
	rm -f timing perf.data
	if (($# == 1)); then
		"${timed[@]}"
	else
		"$perfrig" record "${@:2}" -- "${timed[@]}" 2>errors || { cat errors >&2 && return 1; }
		lost=$("$perfrig" info --format tsv 2>/dev/null | awk -F '\t' '
			$1 == "count" && ($3 == "samples" || $3 == "switches") { kept += $4 }
			$3 ~ /^lost_/ { lost += $4 }
			END { print 100 * lost / (kept + lost) }')
	fi
	awk -v lost="$lost" '{ print $1 + $2, lost }' timing
}

best() {
	local run
	for ((run = 0; run < ${BENCH_RUNS:-3}; run++)); do
		run_once "$@"
	done | sort -g | sed -n 1p
}

order=(compile calls switches)
declare -A alone
echo '| Recording | Compiling | 1,000,000 system calls | 50,000 context switches |'
echo '|---|---|---|---|'
printf '| None '
for name in "${order[@]}"; do
	alone[$name]=$(best "$name")
	printf '| %.3f s ' "${alone[$name]% *}"
done
echo '|'
for options in '-e cpu-clock' --off-cpu '--trace sched' '--trace sched --call-graph fp' \
	'--trace irq' '--trace syscalls' '--trace power'; do
	printf '| `%s` ' "$options"
	for name in "${order[@]}"; do
		# shellcheck disable=SC2086 # several words
		best "$name" $options | awk -v alone="${alone[$name]% *}" \
			'{ printf "| %.2f×%s ", $1 / alone, ($2 > 0 ? sprintf(", %.1f%% lost", $2) : "") }'
	done
	echo '|'
done
