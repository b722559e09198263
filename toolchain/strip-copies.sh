#!/bin/sh
# strip-copies.sh STRIP DIRECTORY FILE...
# Copies the files into the directory, and strips the copies that are ELF files.
set -eu
strip=$1 directory=$2
shift 2

fail() {
	printf 'perfrig: %s\n         %s\n' "$1" "$2" >&2
	exit 1
}

# Go's linker puts the section headers among the code. Stripping rewrites them, and so changes the
# fingerprint by which a file with no build-id is recognised.
is_known_by_its_headers() {
	case $(readelf -SW -- "$1" 2>/dev/null) in
	*.note.gnu.build-id*) return 1 ;;
	*.note.go.buildid*) return 0 ;;
	esac
	return 1
}

mkdir -p -- "$directory"
for file; do
	rm -f -- "$directory/${file##*/}"
done
for file; do
	copy=$directory/${file##*/}
	[ -f "$file" ] ||
		fail "cannot deploy $file: there is no such file." "Check PERF_PROGRAMS against what the build makes."
	[ "${file%.la}" = "$file" ] || ! grep -q "^dlname=''" -- "$file" ||
		fail "cannot deploy $file: libtool built it as a static library." "Name only the programs that link it."
	[ ! -e "$copy" ] ||
		fail "two of PERF_PROGRAMS are called ${file##*/}." "They go into one directory: leave one out."
	cp -- "$file" "$copy"
	chmod u+w -- "$copy"
	[ "$(od -An -N4 -tx1 -- "$copy")" = ' 7f 45 4c 46' ] || continue
	! is_known_by_its_headers "$copy" || continue
	# Some versions of strip exit with 0 from a file for another machine.
	if ! complaint=$("$strip" -o "$copy.stripped" -- "$copy" 2>&1) || [ ! -s "$copy.stripped" ]; then
		fail "$strip cannot strip $file: $complaint" "Set CC or CROSS_COMPILE as for the build, or PERF_STRIP."
	fi
	mv -- "$copy.stripped" "$copy"
done
