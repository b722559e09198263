#!/usr/bin/env bats
# Against a real debuginfod. It listens on every interface, so it gets a network of its own.
load ../../support/common

PROBE=$PERFRIG_BUILD/tests/symfs/lines/probe
URL=http://127.0.0.1:8002

setup_file() {
	not_quick "it needs a network namespace"
	need debuginfod unshare nsenter ip curl
	unshare --map-root-user --net true || skip "network namespaces are not allowed"
	cd "$BATS_FILE_TMPDIR" || return
	mkdir served
	gcc -O1 -g -Wl,--build-id "$BATS_TEST_DIRNAME/spin.c" -o served/program
	ID=$(readelf -n served/program | awk '/Build ID/ { print $3 }')
	unshare --map-root-user --net sh -c \
		'ip link set lo up && exec debuginfod -d :memory: -p 8002 -F served' >server.log 2>&1 3>&- &
	export ID SERVER=$!
	until grep -q 'started http server' server.log &&
		beside_server curl --noproxy '*' -fso /dev/null "$URL/buildid/$ID/debuginfo"; do
		kill -0 "$SERVER" || fail "$(<server.log)"
		sleep 0.1
	done
}

teardown_file() {
	[[ -z ${SERVER:-} ]] || kill "$SERVER"
}

setup() {
	export DEBUGINFOD_CACHE_PATH=$BATS_TEST_TMPDIR/cache no_proxy=127.0.0.1
}

beside_server() {
	nsenter --target "$SERVER" --user --net --preserve-credentials "$@"
}

@test "a debug file is fetched by its build-id" {
	DEBUGINFOD_URLS=$URL run --separate-stderr -0 beside_server "$PROBE" fetch "$ID"
	cmp "$output" "$BATS_FILE_TMPDIR/served/program"
}

@test "an id that the server lacks gives nothing, quietly" {
	DEBUGINFOD_URLS=$URL run -0 beside_server "$PROBE" fetch 0123456789abcdef
	assert_equal "$output" none
}

@test "a server that does not answer gives a warning" {
	DEBUGINFOD_URLS=http://127.0.0.1:8003 run -0 beside_server "$PROBE" fetch "$ID"
	assert_contains "$output" "cannot fetch build-id $ID"
	assert_contains "$output" "Check DEBUGINFOD_URLS"
}

@test "with no server named, the client is not even loaded" {
	DEBUGINFOD_URLS=$URL run -0 beside_server env LD_DEBUG=files "$PROBE" fetch "$ID"
	assert_contains "$output" libdebuginfod
	for setting in --unset=DEBUGINFOD_URLS DEBUGINFOD_URLS= "DEBUGINFOD_URLS= "; do
		run --separate-stderr -0 beside_server env "$setting" LD_DEBUG=files "$PROBE" fetch "$ID"
		assert_equal "$output" none
		# shellcheck disable=SC2154 # set by run
		refute_contains "$stderr" libdebuginfod
	done
}

@test "a report names a stripped program from the server, and only when one is named" {
	need_local_recording
	cd "$BATS_TEST_TMPDIR"
	strip "$BATS_FILE_TMPDIR/served/program" -o stripped
	perfrig record -e cpu-clock -o perf.data -- ./stripped
	run -0 beside_server perfrig report -i perf.data --sort symbol,srcline --format tsv
	refute_contains "$output" spin.c
	[[ ! -e $DEBUGINFOD_CACHE_PATH ]]
	DEBUGINFOD_URLS=$URL run -0 beside_server perfrig report -i perf.data --sort symbol,srcline --format tsv
	assert_contains "$output" spin.c:
}
