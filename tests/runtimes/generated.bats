# Generated code that keeps no frame record.
load ../support/common

build() {
	gcc -O1 -fno-omit-frame-pointer -momit-leaf-frame-pointer "$@" \
		"$BATS_TEST_DIRNAME/generated.c" -o app
}

setup() {
	need_local_recording
	[[ $(uname -m) == x86_64 ]] || skip "the generated code is x86-64's"
	cd "$BATS_TEST_TMPDIR" || return
	build
}

# record METHOD ARGUMENT...: leaves the commonest stack from main on in $stack, and $summary.
record() {
	perfrig record -q -e cpu-clock:u --call-graph "$1" -o perf.data -- ./app "${@:2}" >map
	rm "$(<map)"
	stack=$(perfrig export --format folded 2>notes | sort -k2 -n | sed -n '$s/.*;\(main;.*\) .*/\1/p')
	summary=$(<notes)
}

@test "the caller that it hides from the kernel's chain is put back" {
	record fp self
	assert_equal "$stack" "main;run;generated"
	record fp framed
	assert_equal "$stack" "main;run;generated;framed"
	refute_contains "$summary" "are guessed in"
}

@test "a chain from which it may be missing is not called complete" {
	record fp bare
	assert_between "$(sed -n 's/.*, \([0-9.]*\)% guessed.*/\1/p' notes)" 80 100
	record auto bare
	assert_equal "$stack" "main;run;generated;bare"
}

@test "Python's stub needs no guess" {
	build -Dbare=_PyEval_EvalFrameDefault
	record auto bare py::f:app.py
	assert_equal "$stack" "main;run;py::f:app.py;_PyEval_EvalFrameDefault"
	refute_contains "$summary" "are guessed in"
}
