# shellcheck shell=bash
# x86-64 stacks that are deeper than their copy, or whose program has the tables of discarded code.
# NAME.data is a recording of the program NAME, which is in symfs/.
fixtures=src/tests/report/unwind/fixtures
mkdir -p "symfs$PWD"

# record NAME CALL_GRAPH [ARGUMENT]
record() {
	perfrig record -q -e cpu-clock:u -F 2000 --call-graph "$2" -o "$1.data" -- "./$1" "${@:3}"
	mv "$1" "symfs$PWD"
}

# build_and_record NAME SOURCE CALL_GRAPH ARGUMENT CFLAG...
build_and_record() {
	gcc -O1 "${@:5}" "$fixtures/$2.c" -o "$1"
	record "$1" "$3" "$4"
}

build_and_record with-pointers deep auto quickly -fno-omit-frame-pointer
build_and_record chain-only deep fp quickly -fno-omit-frame-pointer
build_and_record by-gold deep dwarf,65528 quickly -fomit-frame-pointer -fuse-ld=gold
for mode in slowly quickly twins; do
	build_and_record $mode deep dwarf,8192 $mode -fomit-frame-pointer
done

# record_discarded NAME CFLAG...
record_discarded() {
	local flags=(-O1 -g -fno-asynchronous-unwind-tables "${@:2}")
	gcc "${flags[@]}" -DUNUSED -c $fixtures/discarded.c -o unused.o
	gcc "${flags[@]}" -pie -Wl,--gc-sections,-u,kept unused.o $fixtures/discarded.c -o "$1"
	rm unused.o
	record "$1" auto
}

record_discarded gc-bfd -fuse-ld=bfd -ffunction-sections
record_discarded gc-compressed -fuse-ld=bfd -gz
record_discarded gc-gold -fuse-ld=gold -DSHORT_FIRST
record_discarded gc-lld -fuse-ld=lld -ffunction-sections
