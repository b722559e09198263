#!/usr/bin/env bash
# remake.sh [NAME...]: makes the committed recordings again, all of them by default. It needs root.
# NAME.sh builds and records in the current directory, and what it leaves becomes NAME.tar.xz.
# A recording holds paths, the host's name and, in its stack copies, the environment. So each recipe
# runs with neutral ones, in a directory that has the sources as src/.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
build=${PERFRIG_BUILD:-$root/build}

# The recorder embeds the kernel's vDSO, which is not ours to distribute. This zeroes it in each
# record of notes, and mends that record's hash. docs/internals.md has the layout.
blank_vdso() {
	perl -0777 -pi -e '
		s{(\x41\0\0\0\0\0(..)perfrig\x01)....((??{"(?s:.){" . (unpack("v", $2) - 20) . "}"}))}{
			my ($start, $notes, $hash) = ($1, $3, 2166136261);
			for (my $at = 0; $at + 4 <= length $notes; $at += 4 + unpack "v", substr $notes, $at + 2) {
				my ($kind, $size) = unpack "vv", substr $notes, $at;
				substr($notes, $at + 4, $size) =~ s/\x7fELF.*/"\0" x length $&/se if $kind == 6;
			}
			$hash = (($hash ^ $_) * 16777619) & 0xffffffff for unpack "C*", $notes;
			$start . pack("V", $hash) . $notes
		}gse' "$@"
}

remake() (
	work=/tmp/perfrig-$1
	mkdir "$work" "$work/out"
	trap 'rm -r "$work"' EXIT
	mkdir "$work/out/src"
	cp -r "$root"/{examples,include,tests} "$work/out/src"
	cp -r "$build"/{bin,libexec,share} "$work"
	cd "$work/out"
	# shellcheck disable=SC2016 # the inner shell expands it
	unshare --uts env -i PATH="$work/bin:/usr/bin:/bin" HOME="$HOME" PERFRIG_BOARD_DIR="$work/boards" \
		bash -c 'hostname host && exec bash -euo pipefail "$0"' "src/tests/recordings/$1.sh"
	rm -r src
	blank_vdso ./*.data
	tar --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -c -- * | xz >"$here/$1.tar.xz"
)

(($#)) || mapfile -t names < <(basename -s .tar.xz "$here"/*.tar.xz)
for name in "$@" "${names[@]}"; do
	remake "$name"
done
