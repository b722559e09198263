#!/usr/bin/env bats
load ../../support/common
load ../../support/boards
load recording

setup_file() { prepare_file; }
setup() { prepare_test; }
teardown() {
	stop_started
	[[ -z ${OPEN_DIR:-} ]] || rm -r "$OPEN_DIR"
}

@test "a command's samples follow its CPU time, in a private file that stock perf reads" {
	run -0 perfrig record -e cpu-clock -- ./burner 300
	count=$(perf_samples ip)
	assert_contains "$output" "recorded $count samples"
	assert_between "$count" 240 400
	assert_between "$(perf_samples ip,sym burn)" $((count * 8 / 10)) "$count"
	assert_equal "$(samples symbol burn)" "$(perf_samples ip,sym burn)"
	assert_equal "$(stat -c %a perf.data)" 600
	run -0 perf report --header-only
	assert_contains "$output" "os release : $(uname -r)"
	assert_contains "$output" "cmdline : perfrig record -e cpu-clock -- ./burner 300"
	assert_contains "$output" "(monotonic)"
	assert_contains "$(perf buildid-list)" "$(readelf -n burner | sed -n 's/.*Build ID: //p') $PWD/burner"
}

@test "a command has its streams, its children are recorded, and its status is told" {
	run -0 --separate-stderr perfrig record -q -- sh -c 'cat; echo oops >&2; ./burner 100; exit 3' <<<hello
	assert_equal "$output" hello
	# shellcheck disable=SC2154 # run sets it
	assert_equal "$stderr" $'oops\nperfrig: warning: the command ended with status 3'
	assert_between "$(perf_samples comm burner)" 60 150
	perfrig record -q --no-inherit -- sh -c './burner 100; true'
	assert_equal "$(perf_samples comm burner)" 0
}

@test "the deploy directory comes first on the command's paths" {
	# shellcheck disable=SC2016 # the command expands these
	run -0 perfrig record -q --deploy-dir "$PWD" -- sh -c 'echo "$PATH $LD_LIBRARY_PATH"; exec burner 50'
	assert_contains "$output" "$PWD:$PATH $PWD"
}

@test "the command finds deployed data through PERFRIG_DEPLOY_DIR" {
	mkdir "my data"
	echo "a deployed line" >"my data/input.txt"
	# shellcheck disable=SC2016 # the command expands it
	run -0 perfrig record -q --deploy-dir "$PWD/my data" -- sh -c 'cat "$PERFRIG_DEPLOY_DIR/input.txt"; exec ./burner 50'
	assert_contains "$output" "a deployed line"
}

@test "--process takes every match by name or argv[0], with their mappings" {
	cp burner "twin-with-a-long-name-$$"
	start_burner "./twin-with-a-long-name-$$"
	first=$!
	start_burner "./twin-with-a-long-name-$$"
	second=$!
	start perfrig record --process "twin-with-a-long-name-$$"
	wait_until has_samples 30 pid "$first"
	wait_until has_samples 30 pid "$second"
	kill "$first" "$second"
	wait $!
	assert_equal "$(samples)" $(($(perf_samples pid "$first") + $(perf_samples pid "$second")))
	assert_between "$(perf_samples ip,sym burn)" 50 1e9
}

@test "-p follows threads that start later, and ends with the process" {
	start_burner ./burner 200 late
	perfrig record -e cpu-clock -p $!
	assert_between "$(perf_samples ip,sym burn)" 140 270
	assert_between "$(perf_samples tid $!)" 0 30
}

@test "-t and -C choose a thread and a CPU" {
	start_burner taskset -c 0 ./burner
	perfrig record -t $! -C 0 --duration 0.4
	assert_between "$(samples cpu 0)" 1 1e9
	assert_equal "$(samples cpu 0)" "$(samples tid $!)"
}

@test "no target means the system, with kernel names that the file itself carries" {
	needs_privilege
	start_burner ./burner 0 kernel
	perfrig record --duration 0.6
	assert_between "$(perf_samples pid $!)" 10 1e9
	perf script -F ip,sym,dso | awk '$3 == "([kernel.kallsyms])" && $2 != "[unknown]" { print $2 }' | sort -u >theirs
	perfrig report --format tsv --sort dso,symbol | tsv_columns symbol | sort -u >ours
	assert_between "$(wc -l <theirs)" 3 1e9
	assert_empty "$(comm -23 theirs ours)"
	assert_between "$(perfrig info | awk '$1 == "embedded_symbols" { print $2 }')" 3 2000
}

@test "several events, a fixed period and modifiers" {
	perfrig record -e task-clock:u,page-faults -e cpu-clock -c 2000000 -- ./burner 200
	assert_equal "$(perf evlist | sed 's/:u$//' | xargs)" "task-clock page-faults cpu-clock"
	assert_between "$(perf_samples event task-clock:u:)" 70 130
	refute_contains "$(perf script -F event)" page-faults
	assert_equal "$(perfrig report --format tsv 2>/dev/null | tsv_sum samples event task-clock:u)" \
		"$(perf_samples event task-clock:u:)"
}

@test "-F sets the rate, up to what the kernel allows" {
	perfrig record -e cpu-clock -F 100 -- ./burner 300
	assert_between "$(perf_samples ip)" 22 40
	run -0 perfrig record -F max -- true
	assert_contains "$output" "the most that kernel.perf_event_max_sample_rate allows"
}

@test "-g records chains, registers, and only the stack that is in use" {
	env -i ASAN_OPTIONS="${ASAN_OPTIONS:-}" UBSAN_OPTIONS="${UBSAN_OPTIONS:-}" "$PERFRIG_BUILD/bin/perfrig" record --call-graph auto,65000 -- ./burner 100
	assert_contains "$(perf evlist -v)" "CALLCHAIN|CPU|PERIOD|REGS_USER|STACK_USER"
	assert_between $(($(stat -c %s perf.data) / $(perf_samples ip))) 300 20000
	perfrig record --call-graph dwarf -- ./burner 100
	assert_between "$(perf script -F ip,sym --no-inline | grep -c ' main$')" 60 150
	perfrig record --call-graph fp -- ./burner 100
	refute_contains "$(perf evlist -v)" STACK_USER
	assert_contains "$(perf evlist -v)" "sample_max_stack: $(</proc/sys/kernel/perf_event_max_stack)"
	assert_between "$(perf script -F ip,sym | grep -c ' main$')" 60 150
}

@test "a user without privilege gets call graphs of each kind" {
	(($(</proc/sys/kernel/perf_event_paranoid) <= 2)) || skip "this kernel refuses perf events to users"
	local as_user=() kind
	((EUID != 0)) || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	# The checkout and the test's own directory may be closed to that user.
	OPEN_DIR=$(mktemp -d /tmp/perfrig-test.XXXXXX)
	cp -r burner "$PERFRIG_BUILD"/{bin,libexec} "$OPEN_DIR"
	chmod -R a+rX "$OPEN_DIR"
	for kind in auto dwarf fp; do
		"${as_user[@]}" env -C "$OPEN_DIR" bin/perfrig record --call-graph $kind -o - -- ./burner 100 >perf.data
		assert_contains "$(perfrig export --format folded)" ';main;'
	done
}

@test "-z is smaller, keeps build-ids, and stock perf reads it" {
	perfrig record -g -z -- ./burner 200
	assert_between $(($(stat -c %s perf.data) / $(samples))) 1 1000
	assert_between "$(samples symbol burn)" 140 300
	assert_equal "$(perf_samples comm)" "$(samples)"
	assert_contains "$(perf buildid-list)" "$PWD/burner"
}

@test "-o - is a pipe that both tools read, free of the command's output" {
	perfrig record -e cpu-clock -o - -- sh -c 'echo noise; exec ./burner 200' >piped 2>errors
	assert_contains "$(<errors)" noise
	count=$(perf script -i - -F ip,sym <piped | grep -c ' burn$')
	assert_between "$count" 140 270
	assert_equal "$(samples symbol burn -i - <piped)" "$count"
}

@test "a link to standard output, as /dev/stdout is, means standard output" {
	ln -s /proc/self/fd/1 stdout
	perfrig record -o stdout -- echo spoken >redirected
	perfrig record -o stdout -- echo spoken | cat >piped
	[[ -L stdout && ! -e stdout.old ]]
	perfrig report --strict -i redirected
	perfrig report --strict -i piped
}

@test "the last recording becomes .old only once the new one has started" {
	echo last >perf.data
	run -1 perfrig record -- ./missing
	assert_contains "$output" "cannot run ./missing"
	run -1 perfrig record --process "nobody-$$"
	assert_contains "$output" "no process is called 'nobody-$$'"
	run -1 perfrig record -p 2147483647
	assert_contains "$output" "there is no process 2147483647"
	assert_equal "$(cat perf.data*)" last
	perfrig record -- true
	assert_equal "$(<perf.data.old)" last
	run -1 perfrig record -- sh -c 'exec ./missing'
	assert_contains "$output" "the command could not be run"
}

@test "wrong usage is refused by name" {
	while IFS='|' read -r words message; do
		# shellcheck disable=SC2086 # several words
		run -2 perfrig record $words -- true
		assert_contains "$output" "$message"
	done <<-'END'
		-e cycels|Did you mean cycles?
		-e cpu-clock:z|the modifier 'z'
		-e {cycles,instructions|no closing brace
		-F 0|--freq needs
		-F 5 -c 5|only one of -F and -c
		-a -p 1|only one of -a
		-p app|--process NAME
		-C 1-0|--cpu needs
		-m 1T|--mmap-pages needs
		--call-graph lbr|Choose from
		--call-graph dwarf,70000|1 to 65528 bytes
		--duration soon|--duration needs
		--compression-level 23|1 to 22
		-b|perf's -b (--branch-any) is not supported
	END
	run -1 perfrig record -o no/where -- touch ran
	assert_contains "$output" "cannot create 'no/where'"
	[[ ! -e ran && ! -e perf.data ]]
}
