# --gc-sections leaves the .debug_frame entries of what it discards.
load ../../support/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# build COMPILER FLAG...
build() {
	local source=$BATS_TEST_DIRNAME/fixtures/discarded.c flags=(-O1 -g -fno-asynchronous-unwind-tables)
	"$@" "${flags[@]}" -DUNUSED -c "$source" -o unused.o
	"$@" "${flags[@]}" -pie -Wl,--gc-sections,-u,kept unused.o "$source" -o app
	refute_contains "$(nm app)" long_unused
}

# has_true_callers NAME: in that recording of tests/recordings/stacks.sh.
has_true_callers() {
	use_recording stacks
	refute_contains "$(nm symfs/tmp/*/out/"$1")" long_unused
	assert_equal "$(perfrig export -i "$1.data" --symfs symfs --format folded |
		sed -n 's/.*;main;\(.*leaf\) [0-9]*$/\1/p')" 'outer;inner;leaf'
}

address_of() {
	echo $((0x100000 + 0x$(nm app | sed -n "s/ [tT] $1$//p")))
}

@test "GNU ld" {
	has_true_callers gc-bfd
}

@test "GNU ld, with compressed sections" {
	has_true_callers gc-compressed
}

@test "gold, which keeps the offsets within a discarded section" {
	has_true_callers gc-gold
}

@test "lld" {
	has_true_callers gc-lld
}

@test "ARM32, where .debug_frame is the default" {
	local leaf inner outer main
	need arm-linux-gnueabihf-gcc
	build arm-linux-gnueabihf-gcc -marm -ffunction-sections
	leaf=$(address_of leaf) inner=$(address_of inner) outer=$(address_of outer) main=$(address_of main)
	# Each caller pushes two words and calls; main first sets its counter. The frames come as addresses.
	assert_equal "$("$PERFRIG_BUILD/tests/report/unwind/unwind_sample" armv7l "$PWD/app" 32-bit no-guess \
		ip "$leaf" r13 $((0x7000)) r14 $((inner + 8)) r15 "$leaf" stack 0 $((outer + 8)) 0 $((main + 12)))" \
		"$(printf 'complete: %x %x %x %x' $((main + 12)) $((outer + 8)) $((inner + 8)) "$leaf")"
}
