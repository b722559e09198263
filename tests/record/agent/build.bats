#!/usr/bin/env bats
load ../../support/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "any compiler builds a small static agent, from anywhere, and only when it must" {
	not_quick "it compiles an agent"
	need mips-linux-gnu-gcc
	build() { make -f "$ROOT/mk/agent.mk" agent AGENT_CC="$1" AGENT_OUTPUT=out/agent; }
	build "mips-linux-gnu-gcc -O0 -Wall -Wextra -Werror"
	assert_equal "$(find . -type f | sort | xargs)" "./out/agent ./out/agent.compiler"
	assert_contains "$(readelf -h out/agent)" "big endian"
	refute_contains "$(readelf -l out/agent)" INTERP
	assert_between "$(stat -c %s out/agent)" 1 1000000
	run -0 build "mips-linux-gnu-gcc -O0 -Wall -Wextra -Werror"
	assert_empty "$output"
	run -2 build false
}

@test "the agent tells its version and what the kernel allows" {
	need_local_recording
	agent=$PERFRIG_BUILD/libexec/perfrig/perfrig-agent-$(uname -m | sed s/aarch/arm/)
	assert_equal "$("$agent" --version)" "$(perfrig --version | sed 's/ /-agent /')"
	run -0 "$agent" --probe
	assert_contains "$output" "kernel=$(uname -r)"
	assert_contains "$output" "paranoid=$(</proc/sys/kernel/perf_event_paranoid)"
	assert_contains "$output" "user_samples=yes"
	run -2 "$agent"
}
