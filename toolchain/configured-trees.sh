#!/bin/sh
# configured-trees.sh FILE...
# Prints the trees that `configure` set up and that build these files, one to a line. Such a tree
# has a config.status, and is the current directory or lies on the way to one of the files.
set -eu
for file in ./. "$@"; do
	while [ "$file" != "${file%/*}" ]; do
		file=${file%/*}
		if [ -f "$file/config.status" ] && [ -f "$file/Makefile" ]; then
			(CDPATH='' cd -- "$file/" && pwd -P)
		fi
	done
done | sort -u
