#!/bin/sh
# note-arm-code.sh COMPILER FILE...
# Says so if perfrig's flags gave one of these files ARM code where it would have had Thumb code.
# gcc keeps its flags in the debug information.
compiler=$1
shift
[ $# -gt 0 ] && grep -qae ' -mapcs-frame ' -- "$@" || exit 0
# shellcheck disable=SC2086 # a compiler may come with arguments
[ "$("$(dirname -- "$0")/compiler.sh" code $compiler)" = thumb ] || grep -qae ' -mthumb .*-marm ' -- "$@" || exit 0
printf 'perfrig: %s\n         %s\n' "the profiling flags turned Thumb code into ARM code, which is larger and runs differently." \
	"To profile the code as it ships, configure and build with PERF_CODE=shipped." >&2
