#!/usr/bin/env bash
# why.sh BUILD_DIR: times `perfrig why` on a million switches, and checks its answer. It needs root.
# BENCH_CALL_GRAPH=auto records stack copies, which take about 10 GB.
set -euo pipefail
# shellcheck source=tests/bench/measure.bash
. "$(dirname "$0")/measure.bash"

if ((EUID)); then
	echo "Only root may record tracepoints, so \`why\` is left out." >&2
	exit
fi
perfrig=$(realpath "$1/bin/perfrig")
graph=${BENCH_CALL_GRAPH:-fp}
file=why-$graph.data
cd "$1/bench"
if [[ ! $file -nt rally ]]; then
	"$perfrig" record --trace sched,irq --call-graph "$graph" -m 32M -o why.part -- ./rally 1000000
	mv why.part "$file"
fi
figures=$(measure why.out "$file" "$perfrig" why -i "$file" --marker volley --format tsv)
[[ $(sed -n 2p why.out) == *$'\tblocked\t'*$'\tpartner\t'*dawdle* ]] || fail "why missed the cause: see $PWD/why.out"
# A switch has one record as a thread leaves, and one as the next comes.
switches=$("$perfrig" info -i "$file" | awk '$1 == "switches" { print $2 / 2 }')
awk -v switches="$switches" -v size="$(stat -c %s "$file")" '{
	printf "why, on %.2f million switches (%.0f MB): %.2f s of CPU (at most 2, %s) and %.0f MB (at most 300, %s)\n",
		switches / 1e6, size / 1e6, $1, ($1 <= 2 ? "met" : "missed"), $3, ($3 <= 300 ? "met" : "missed")
}' <<<"$figures"
