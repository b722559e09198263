# shellcheck shell=bash disable=SC2034 # the tests use these
# Builds the programs of fixtures/*.s, and unwinds single samples of them.

STACK=0x7000
USER_CONTEXT=0xfffffffffffffe00
KERNEL_CONTEXT=0xffffffffffffff80

# build TRIPLET NAME [shared|retpoline] [FLAG]: the labels move to a list, so that only functions have symbols.
build() {
	local program=$BATS_FILE_TMPDIR/$2${3:+-$3} link=("-${3:-static}" '-Wl,-Ttext-segment=0x100000')
	[[ ${3:-} != retpoline ]] || link=(-shared -fuse-ld=lld '-Wl,--image-base=0x100000,-z,retpolineplt,-z,separate-code')
	"$1-gcc" -nostdlib "${link[@]}" "${@:4}" "$BATS_TEST_DIRNAME/fixtures/$2.s" -o "$program"
	nm "$program" | sed -nE 's/^0*(.*) t ((at|in)_.*)/\2=0x\1/p' >"$program.labels"
	"$1-strip" --wildcard -N 'at_*' -N 'in_*' -N '__aeabi_*' "$program"
}

# unwinds EXPECTED KERNEL_ARCH PROGRAM WORD...: a word may be a sum with the program's labels.
unwinds() {
	local program=$BATS_FILE_TMPDIR/$3 word words=()
	# shellcheck source=/dev/null
	source "$program.labels"
	for word in "${@:4}"; do
		[[ $word != @(at_|in_|0x)* ]] || printf -v word '%u' $((word))
		words+=("$word")
	done
	assert_equal "$("$PERFRIG_BUILD/tests/report/unwind/unwind_sample" "$2" "$program" "${words[@]}")" "$1"
}
