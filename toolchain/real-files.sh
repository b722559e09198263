#!/bin/sh
# real-files.sh all|built|elf FILE...
# Prints what each of PERF_PROGRAMS stands for, one to a line: all of them, those that exist, or the
# ELF files. libtool leaves a script where the program should be, and a .la file for a library.
set -eu
wanted=$1
shift

is_elf() {
	[ -f "$1" ] && [ "$(od -An -N4 -tx1 -- "$1")" = ' 7f 45 4c 46' ]
}

# Prints nothing unless libtool made the file.
libtool_target() {
	case $1 in
	*.la) sed -n "s|^dlname='\(..*\)'\$|.libs/\1|p" -- "$1" ;;
	*) head -c 4096 -- "$1" | tr -d '\000' | sed -n 's/^# .* - temporary wrapper script for //p' ;;
	esac
}

for file; do
	if [ -f "$file" ] && ! is_elf "$file"; then
		target=$(libtool_target "$file")
		[ -z "$target" ] || file=${file%"${file##*/}"}$target
	fi
	case $wanted in
	built) [ -e "$file" ] || continue ;;
	elf) is_elf "$file" || continue ;;
	esac
	printf '%s\n' "$file"
done
