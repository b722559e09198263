# Samples that are hard to record here: LBR calls, a lost deferred chain, Python on arm64, a new thread.
load ../support/common

USER_CONTEXT=0xfffffffffffffe00
KERNEL_CONTEXT=0xffffffffffffff80
DEFERRED=0xfffffffffffffd80

setup() {
	[[ $(uname -m) == x86_64 ]] || skip "the program is x86-64's"
	cd "$BATS_TEST_TMPDIR" || return
	gcc -nostdlib -static -Wl,-Ttext-segment=0x100000 -x assembler - -o app <<-'END'
		.globl _start
		_start: call main; ud2
		main: call work; call other; ret
		work: call leaf; ret
		other: call leaf; ret
		leaf: nop; ret
	END
	eval "$(nm app | sed -nE 's/^0*(.*) [tT] _?(.*)/\U\2\E=0x\1/p')"
}

unwind() {
	"$PERFRIG_BUILD/tests/report/unwind/unwind_sample" x86_64 "$PWD/app" "$@"
}

# shellcheck disable=SC2154 # The program's addresses come from nm.
@test "the processor's calls are a stack, as far as the code bears them out" {
	local sample=(lbr ip "$LEAF" chain "$USER_CONTEXT" "$LEAF")
	assert_equal "$(unwind "${sample[@]}" "$WORK" "$MAIN" "$START")" "complete: _start main work leaf"
	assert_equal "$(unwind "${sample[@]}" "$WORK")" "branches-ended: work leaf"
	# As after a longjmp: main's call of `work` is still there, but it has called `other` since.
	assert_equal "$(unwind "${sample[@]}" "$OTHER" "$MAIN" "$START")" "branches-ended: other leaf"
}

@test "a sample whose deferred chain never came is not taken for a kernel thread's" {
	assert_equal "$(unwind in-kernel ip 0xf1 chain "$KERNEL_CONTEXT" 0xf1 "$DEFERRED")" \
		"deferred-lost: kernel:f1"
	assert_equal "$(unwind ip "$LEAF" chain "$DEFERRED")" "deferred-lost: leaf"
}

@test "Python's stub is passed on arm64, under an interpreter that keeps no frame pointer" {
	need aarch64-linux-gnu-gcc
	aarch64-linux-gnu-gcc -nostdlib -static -Wl,-Ttext-segment=0x100000 -x assembler - -o app <<-'END'
		.globl _start
		_start: bl main; brk 0
		main: str x30, [sp, -32]!; blr x3; ldr x30, [sp], 32; ret
		_PyEval_EvalFrameDefault: nop; ret
	END
	local entry=$((0x$(nm app | sed -n 's/ T _start$//p')))
	assert_equal "$("$PERFRIG_BUILD/tests/report/unwind/unwind_sample" aarch64 "$PWD/app" \
		ip $((entry + 24)) r29 0x7000 r30 0x30000c r31 0x7000 r32 $((entry + 24)) \
		stack 0 $((entry + 16)) $((entry + 4)) 0 0 0)" \
		"complete: _start main 30000c _PyEval_EvalFrameDefault"
}

@test "a thread that clone has just made is not given its parent's callers" {
	need aarch64-linux-gnu-gcc
	aarch64-linux-gnu-gcc -nostdlib -static -Wl,-Ttext-segment=0x100000 -x assembler - -o app <<-'END'
		.globl _start
		_start: bl runtime.clone; brk 0
		runtime.clone: svc 0; ret
	END
	local entry=$((0x$(nm app | sed -n 's/ T _start$//p')))
	with_result() {
		"$PERFRIG_BUILD/tests/report/unwind/unwind_sample" aarch64 "$PWD/app" in-kernel ip 0xf1 r0 "$1" \
			r30 $((entry + 4)) r31 0x7000 r32 $((entry + 12)) stack 0 0 chain "$KERNEL_CONTEXT" 0xf1
	}
	assert_equal "$(with_result 0)" "complete: runtime.clone kernel:f1"
	assert_equal "$(with_result 7)" "complete: _start runtime.clone kernel:f1"
}
