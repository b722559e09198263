# shellcheck shell=bash
# Small projects that include perf.mk, and what is known about the example.

# `make test CC=clang` must not reach the projects under test.
unset CC CXX CFLAGS CPPFLAGS LDFLAGS CROSS_COMPILE
# perf.mk would otherwise build the checkout again, without the sanitizers.
export PERF_PERFRIG=$PERFRIG_BUILD/bin/perfrig

# enter_project [LINE...]: a project that builds `app`, with these lines before the include.
enter_project() {
	mkdir "$BATS_TEST_TMPDIR/project" && cd "$BATS_TEST_TMPDIR/project" || return
	echo 'int main(void) { return 0; }' >app.c
	{
		printf '%s\n' "$@"
		printf 'include %s\n' "${PERF_MK:-${ROOT// /\\ }/mk/perf.mk}"
		cat <<-'EOF'
			PERF_PROGRAMS = app
			CFLAGS += $(PERF_CFLAGS)
			LDFLAGS += $(PERF_LDFLAGS)
			all: app
			print-%: ; @printf '%s\n' '$($*)'
		EOF
	} >Makefile
}

# Puts a script in perfrig's place that writes each call to $CALLS as a line: <word><word>...
log_calls() {
	export CALLS=$BATS_TEST_TMPDIR/calls PERF_PERFRIG=$BATS_TEST_TMPDIR/perfrig
	cat >"$PERF_PERFRIG" <<-'EOF'
		#!/bin/sh
		{ printf '<%s>' "$@" && echo; } >>"$CALLS"
	EOF
	chmod +x "$PERF_PERFRIG"
}

# call COMMAND: the logged calls of that command.
call() {
	grep -a "^<$1>" "$CALLS"
}

commands_called() {
	cut -d '>' -f 1 "$CALLS" | tr -d '<' | xargs
}

# make_example ARGUMENT...: makes the example out of tree, in the current directory.
make_example() {
	ln -sfn "$ROOT" perfrig
	make -s -f perfrig/examples/Makefile "$@"
}

# The rows of a report on standard input that are not the kernel's.
user_rows() {
	grep -vF '[kernel.kallsyms]'
}

# user_share TSV SYMBOL: its percentage of the samples outside the kernel.
user_share() {
	echo $((100 * $(tsv_sum samples symbol "$2" <<<"$1") / $(user_rows <<<"$1" | tsv_sum samples)))
}

# assert_example_shares TSV: checks a report that is sorted by comm, dso and symbol.
# A starved emulator spends any amount of time on interrupts, so the stages outside the kernel are
# compared with each other: 40, 20, 20 and 10 parts of 90.
assert_example_shares() {
	assert_between "$(user_share "$1" imaging_blur)" 38 50
	assert_between "$(user_share "$1" imaging_find_edges)" 17 27
	assert_between "$(user_share "$1" compress_picture)" 17 27
	assert_between $(($(user_share "$1" add_dither) + $(user_share "$1" rand_r))) 5 15
	# The main thread's tenth is spent in the kernel, which not every user may sample.
	[[ $EUID != 0 && $(tsv_columns event <<<"$1") == *:u ]] ||
		assert_between "$(tsv_sum overhead comm camera <<<"$1")" 6 20
	assert_example_names "$1"
}

# assert_example_names TSV: the same report names code in the program, its library and libc.
assert_example_names() {
	assert_contains "$(tsv_columns comm dso symbol <<<"$1")" $'encoder\tcamera\tcompress_picture'
	assert_contains "$(tsv_columns comm dso symbol <<<"$1")" $'filter\tlibimaging.so\timaging_blur'
	assert_contains "$(tsv_columns dso symbol <<<"$1")" $'libc.so.6\trand_r'
}
