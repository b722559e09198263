# Single samples of small programs, each with the one stack that is right.
# shellcheck disable=SC2086 # the numbers of samples.bash are single words
load ../../support/common
load samples

setup_file() {
	need arm-linux-gnueabihf-gcc aarch64-linux-gnu-gcc
	build arm-linux-gnueabihf arm
	build aarch64-linux-gnu arm64
	touch "$BATS_FILE_TMPDIR/absent.labels"
}

# arm_copy EXPECTED PC LR WORD...: the words lie below main's frame.
arm_copy() {
	local main_frame=$((STACK + 4 * ($# - 3)))
	unwinds "$1" armv7l arm 32-bit ip "$2" r11 $((main_frame + 12)) r13 $STACK r14 "$3" r15 "$2" \
		stack "${@:4}" 0 $((main_frame + 16)) in_start 0
}

EXIDX_FRAME=(0 0 0 0 0 in_main)

@test "a stack crosses ARM and Thumb code with EXIDX, CFI and no tables, past stale return addresses" {
	arm_copy "complete: _start main with_exidx with_cfi bare spin" at_spin in_bare+1 \
		in_main in_apcs 0 in_cfi 0 0 0 in_exidx+1 "${EXIDX_FRAME[@]}"
}

@test "EXIDX code is right in its prologue and epilogue" {
	arm_copy "complete: _start main with_exidx" at_exidx_entry in_main
	arm_copy "complete: _start main with_exidx" at_exidx_prologue in_main 0 in_main
	arm_copy "complete: _start main with_exidx" at_exidx_epilogue in_exidx+1 0 0 0 in_main
}

@test "code without symbols is unwound, whether it returns or not" {
	local leaf loop
	leaf=$(sed -n 's/^at_unnamed_arm=0x//p' "$BATS_FILE_TMPDIR/arm.labels")
	loop=$(sed -n 's/^in_unnamed_loop=0x//p' "$BATS_FILE_TMPDIR/arm.labels")
	arm_copy "complete: _start main $loop $leaf" at_unnamed_arm in_unnamed_loop+1 \
		0 0 in_apcs 0 0 in_main_pointer 0 0
}

@test "a signal frame leads to the interrupted leaf, and that to its caller" {
	local main_frame=$((STACK + 96)) context
	context=(0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 $((main_frame + 12)) 0 "$main_frame" in_main_pointer at_frameless)
	arm_copy "complete: _start main frameless sigreturn with_exidx" at_exidx_entry in_sigreturn+1 "${context[@]}"
	arm_copy "complete: _start main frameless sigreturn" at_sigreturn_end in_apcs "${context[@]}"
}

@test "a 64-bit kernel numbers a 32-bit program's registers in its own way" {
	unwinds "complete: _start main with_exidx" aarch64 arm 32-bit ip at_exidx_entry r11 $((STACK + 12)) \
		r30 in_main r31 $STACK r32 at_exidx_entry stack 0 $((STACK + 16)) in_start 0
}

@test "a scan leaves a missing library, passes over calls of other functions, and is marked" {
	local sample=(armv7l arm 32-bit ip 0x200100 r13 "$STACK" r14 0 r15 0x200100
		stack in_cfi at_frameless in_main_pointer 0 $((STACK + 28)) in_start 0)
	unwinds "complete: _start? main? 200100" "${sample[@]}"
	unwinds "no-file: 200100" "${sample[@]}" no-guess
}

@test "a sample with no stack bytes is its leaf, and is incomplete" {
	unwinds "not-recorded: frameless" armv7l arm 32-bit ip at_frameless r13 $STACK r14 in_apcs r15 at_frameless
	unwinds "copy-empty: frameless" armv7l arm copy-asked ip at_frameless chain $USER_CONTEXT at_frameless
}

@test "a copy that ends early is cut there" {
	unwinds "copy-ended: with_cfi bare spin" armv7l arm 32-bit ip at_spin r13 $STACK r14 in_bare+1 r15 at_spin \
		stack 0 0 0 in_cfi 0
}

@test "an APCS chain is believed, and the caller that it skipped is put back" {
	unwinds "complete: _start main apcs frameless" armv7l arm ip at_frameless \
		chain $USER_CONTEXT at_frameless in_main_apcs in_start
}

@test "an ARM32 chain through other frames is not believed, nor one through a missing file" {
	unwinds "foreign-frames: with_exidx" armv7l arm ip at_exidx_epilogue \
		chain $USER_CONTEXT at_exidx_epilogue in_cfi in_main
	unwinds "foreign-frames: 200100" armv7l arm ip 0x200100 chain $USER_CONTEXT 0x200100 0x200200 0x200300
}

@test "kernel frames are joined to user frames, without the register that an ARM32 kernel adds" {
	unwinds "complete: _start main apcs kernel:c03000c0 kernel:c0400000" armv7l arm in-kernel ip 0xc0400000 \
		chain $KERNEL_CONTEXT 0xc0400000 0xc03000c0 0xbedf1000 $USER_CONTEXT in_apcs in_main_apcs in_start
	unwinds "complete: kernel:c0300100 kernel:bf001000" armv7l arm in-kernel ip 0xbf001000 \
		chain $KERNEL_CONTEXT 0xbf001000 0xc0300100
}

@test "an arm64 leaf's caller comes from LR, once" {
	local chain=(in_main in_start)
	unwinds "complete: _start main signed leaf" aarch64 arm64 ip at_leaf r30 in_signed chain at_leaf "${chain[@]}"
	unwinds "complete: _start main signed leaf" aarch64 arm64 ip at_leaf chain at_leaf "${chain[@]}"
	unwinds "complete: _start main signed" aarch64 arm64 ip at_signed_body r30 in_signed chain at_signed_body "${chain[@]}"
	unwinds "complete: _start main signed" aarch64 arm64 ip at_signed_prologue r30 in_main chain at_signed_prologue in_start
	unwinds "complete: _start main signed" aarch64 arm64 ip at_signed_epilogue r30 in_main chain at_signed_epilogue in_start
}

@test "signed and tagged return addresses are masked, for any size of address" {
	local bits
	for bits in 0x002a000000000000 0x0013578000000000 0xb400000000000000; do
		unwinds "complete: _start main signed leaf" aarch64 arm64 ip at_leaf r29 $STACK r30 in_signed r31 $STACK \
			r32 at_leaf stack $((STACK + 32)) "in_main|$bits" 0 0 0 in_start
	done
}

@test "the kernel's chain continues a copy from the record at which it ends" {
	unwinds "complete: _start main signed leaf" aarch64 arm64 ip at_leaf r29 $STACK r30 in_signed r31 $STACK \
		r32 at_leaf stack $((STACK + 32)) in_main chain $USER_CONTEXT at_leaf in_main in_start
}

@test "generated code is left by its frame pointer, whatever else its frame holds" {
	unwinds "complete: _start main 300200 300100" aarch64 arm64 ip 0x300100 r29 $((STACK + 16)) r30 0x300104 \
		r31 $STACK r32 0x300100 stack 0 in_main_pointer $((STACK + 32)) 0x300200 $((STACK + 48)) in_main_pointer 0 in_start
}

@test "chains of other architectures, and simpleperf's, pass through" {
	unwinds "no-file: 200300 200200 200100" mips absent ip 0x200100 chain $USER_CONTEXT 0x200100 0x200200 0 0x200300
	unwinds "no-file: 200300 200200 200100" armv7l absent simpleperf ip 0x200100 chain $USER_CONTEXT 0x200100 0x200200 0x200300
}

@test "a chain may be empty, or at the kernel's limit" {
	local entries
	mapfile -t entries < <(yes 0x200200 | head -1030)
	unwinds "not-recorded: 200100" x86_64 absent ip 0x200100 chain $USER_CONTEXT
	unwinds "too-deep: ${entries[*]#0x} 200100" x86_64 absent ip 0x200100 chain $USER_CONTEXT 0x200100 "${entries[@]}"
}
