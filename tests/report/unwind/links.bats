# Samples in which a table, a register or the kernel's chain offers a caller that the code rules out.
# shellcheck disable=SC2086 # the numbers of samples.bash are single words
load ../../support/common
load samples

setup_file() {
	need arm-linux-gnueabihf-gcc aarch64-linux-gnu-gcc x86_64-linux-gnu-gcc ld.lld
	build arm-linux-gnueabihf interpreter
	build aarch64-linux-gnu no_records
	build x86_64-linux-gnu x86_64
	build x86_64-linux-gnu x86_64 retpoline
}

# label PROGRAM NAME: its address, as an unnamed frame is printed.
label() {
	sed -n "s/^$2=0x//p" "$BATS_FILE_TMPDIR/$1.labels"
}

# x86_copy EXPECTED PC WORD...
x86_copy() {
	unwinds "$1" x86_64 x86_64 ip "$2" r1 0x900000 r7 $STACK r8 "$2" stack "${@:3}"
}

@test "a stripped interpreter's case is unwound from the function's entry, not by a stale lr" {
	unwinds "complete: _start main $(label interpreter at_case)" armv7l interpreter 32-bit ip at_case \
		r13 $STACK r14 in_case+1 r15 at_case stack 0 0 0 in_main+1 0 in_start+1
}

@test "a PC that a VFP trap has moved into its instruction is unwound from that instruction" {
	local pc
	printf -v pc %x $((0x$(label interpreter at_vpush) + 2))
	unwinds "complete: _start main $pc" armv7l interpreter 32-bit ip "0x$pc" r13 $STACK r14 0 r15 "0x$pc" \
		stack 0 in_main+1 0 in_start+1 no-guess
}

@test "assembly that keeps its old stack pointer in a slot is unwound through that slot" {
	unwinds "complete: _start main $(label interpreter at_aligned)" armv7l interpreter 32-bit ip at_aligned \
		r13 $STACK r14 0 r15 at_aligned stack 0 $((STACK + 16)) 0 0 0 in_main_aligned+1 0 in_start+1 no-guess
}

@test "a wrong table gives way to the code, whether it finds a stale address or a zero" {
	x86_copy "complete: _start main probe" at_probe in_finished 0 in_main_probe in_start
	x86_copy "complete: _start main probe" at_probe 0 0 in_main_probe in_start
}

@test "a link holds through a tail call, a pointer and a retpoline" {
	x86_copy "complete: _start main idle" at_idle in_main_forward in_start
	x86_copy "complete: _start main idle" at_idle in_main_pointer in_start
	x86_copy "complete: _start main idle" at_idle in_main_retpoline in_start
}

@test "a call is followed through the PLT, also beside a library that the host lacks" {
	for style in sysv gnu; do
		build x86_64-linux-gnu x86_64 shared -Wl,--hash-style=$style
		unwinds "complete: _start main finished idle" x86_64 x86_64-shared ip at_idle r7 $STACK r8 at_idle \
			stack in_finished in_main_finished in_start
		unwinds "complete: _start main probe" x86_64 x86_64-shared ip at_probe r7 $STACK r8 at_probe \
			stack in_main_finished 0 in_main_probe in_start
	done
}

@test "it is followed through a PLT that jumps by a retpoline" {
	unwinds "complete: _start main finished idle" x86_64 x86_64-retpoline ip at_idle r7 $STACK r8 at_idle \
		stack in_finished in_main_finished in_start
}

@test "a link that no method can better is marked, or else cut for its table" {
	x86_copy "complete: _start? main? idle" at_idle in_main_probe in_start
	x86_copy "wrong-table: idle" at_idle in_main_probe in_start no-guess
}

@test "the kernel's chain is not joined to a frame that only looks like a record" {
	unwinds "copy-ended: big leaf" aarch64 no_records ip at_leaf r29 0xa000 r30 in_big r31 $STACK r32 at_leaf \
		stack 0 0 chain $USER_CONTEXT at_leaf in_start
}

@test "the caller past a gap in a chain is marked, or else cut" {
	local sample=(aarch64 no_records ip at_leaf r30 in_big chain at_leaf in_start)
	unwinds "complete: _start main? big leaf" "${sample[@]}"
	unwinds "no-frame-pointer: big leaf" "${sample[@]}" no-guess
	sample=(x86_64 x86_64 ip at_idle chain at_idle in_main_probe in_start)
	unwinds "complete: _start? main? idle" "${sample[@]}"
	unwinds "no-frame-pointer: idle" "${sample[@]}" no-guess
}

@test "the size of the copy is blamed only where a larger one would help" {
	x86_copy "copy-ended: large" at_large 0 0
	x86_copy "out-of-reach: on_stack idle" at_idle in_on_stack 0
}

@test "the survey's own check knows a stale link from a true one" {
	local program=$BATS_FILE_TMPDIR/interpreter links=()
	offset() { printf %x $((0x$(label interpreter "$1") - 0x100000)); }
	links+=("$program $(offset in_start) $program $(offset in_main)")
	links+=("$program $(offset in_main) $program $(offset at_case)")
	links+=("$program $(offset in_case) $program $(offset at_case)")
	links+=("$program $(offset at_case) $program $(offset in_main)")
	run -0 "$PERFRIG_BUILD/tests/survey/check_links" / "$program" < <(printf '%s\n' "${links[@]}")
	assert_equal "$(cut -d ' ' -f 1 <<<"$output" | xargs)" "shown possible impossible impossible"
}
