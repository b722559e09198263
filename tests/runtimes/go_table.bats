# Names, lines and inlined calls from the table in a stripped Go program.
load ../support/common
load go

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	PROBE=$PERFRIG_BUILD/tests/runtimes/go_probe
}

# The table of `app` says what the symbols and the DWARF of `app.full` do.
assert_agrees_with_dwarf() {
	local address name
	"$PROBE" functions app | awk '$2 ~ /^main\.[a-z]+$/' | sort >listed
	assert_contains "$(<listed)" main.leaf
	assert_same_lines listed \
		<(nm app.full | awk '$2 ~ /[Tt]/ && $3 ~ /^main\.[a-z]+$/ { sub(/^0+/, ""); print $1, $3 }' | sort)
	while read -r address name; do
		[[ $name != main.leaf ]] || seq $((0x$address)) $((0x$address + 40))
	done <listed | xargs printf '0x%x\n' >addresses
	"$PROBE" lines app <addresses >found
	assert_contains "$(<found)" main.mix
	assert_same_lines found <(llvm-symbolizer -e app.full <addresses | sed 's/:0$//; s,/\./,/,')
}

@test "the table agrees with DWARF in a plain program, and in one without sections" {
	need llvm-symbolizer llvm-objcopy
	go_build app workload.go
	assert_agrees_with_dwarf
	llvm-objcopy --strip-sections app
	assert_agrees_with_dwarf
}

@test "so it does with C, where the linker merges the table and leaves its pointers zero" {
	not_quick "it compiles Go's runtime"
	need llvm-symbolizer ld.lld
	go_build app -buildmode=pie -ldflags=-extldflags=-fuse-ld=lld workload.go with_c.go
	assert_agrees_with_dwarf
}

# lines_in_layout RELEASE MAGIC
lines_in_layout() {
	as --defsym GO="$1" --defsym MAGIC="$2" "$BATS_TEST_DIRNAME/go/table.s" -o table.o
	ld -Ttext=0x1000 table.o -o table
	"$PROBE" lines table <<<0x1002 | xargs
}

@test "every layout of the table is read" {
	assert_equal "$(lines_in_layout 2 0)" "main.outer a.go:3"
	assert_equal "$(lines_in_layout 16 0xfffffffa)" "main.inner a.go:3 main.outer a.go:7"
	assert_equal "$(lines_in_layout 18 0xfffffff0)" "main.inner a.go:3 main.outer a.go:7"
	assert_equal "$(lines_in_layout 20 0xfffffff1)" "main.inner a.go:3 main.outer a.go:7"
}

@test "a layout that is not known gives no names" {
	as --defsym GO=20 --defsym MAGIC=0xfffffff2 "$BATS_TEST_DIRNAME/go/table.s" -o table.o
	ld table.o -o table
	refute "$PROBE" functions table
}
