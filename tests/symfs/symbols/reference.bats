# Other machines' recordings.
load ../../support/common

symbols() {
	perfrig report --children --sort dso,symbol --format tsv "$@" | tsv_columns dso symbol
}

@test "a device's kernel is named from its kallsyms, and never from the host's" {
	need_reference arm
	local recording=$REFERENCE/arm/recordings/arm64-gcc-fp.fp.data
	run -0 --separate-stderr symbols -i "$recording"
	assert_contains "$output" $'[kernel.kallsyms]\t0x'
	assert_empty "$(grep -F '[kernel' <<<"$output" | grep -v $'\t0x')"
	assert_contains "${stderr:?}" --kallsyms
	run -0 --separate-stderr symbols -i "$recording" --kallsyms "$REFERENCE/arm/kallsyms-arm64"
	assert_contains "$output" $'[kernel.kallsyms]\tel0_svc\n'
	run -3 perfrig report --strict -i "$recording" --kallsyms "$REFERENCE/arm/kallsyms-armhf"
}

@test "simpleperf's own symbols name native, kernel and Java code" {
	need_reference corpus
	local files=$REFERENCE/corpus/files/simpleperf
	assert_contains "$(symbols -i "$files/perf_with_symbols.data")" $'t2\tmain'
	assert_contains "$(symbols -i "$files/perf_with_kernel_symbols_available_true.data")" \
		binder_ioctl_write_read
	assert_contains "$(symbols -i "$files/perf_with_jit_symbol.data")" "MainActivity\$1.run"
}
