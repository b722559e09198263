#!/usr/bin/env bats
load ../support/common
load ../support/boards

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# finding CHECK: its result, detail and remedy in the last run's output.
finding() {
	tsv_columns check result detail remedy <<<"$output" | sed -n "s/^$1\t//p"
}

# Stands for kernels that no board has: an agent that gives these answers.
agent_that_says() {
	printf '#!/bin/sh\necho %s\n' "$@" >agent
	chmod +x agent
}

@test "a working board passes, and its lack of counters is a note" {
	need_board armhf
	run -0 --separate-stderr perfrig doctor --device qemu:armhf --format tsv
	assert_contains "$(finding connection)" $'ok\tqemu:armhf is armhf'
	assert_contains "$(finding kernel)" "$(board_field armhf kernel)"
	assert_contains "$(finding counters)" $'note\tthere is no cycles event'
	for check in agent permissions 'call graphs' tracepoints 'kernel names'; do
		assert_equal "$(finding "$check" | cut -f 1)" ok
	done
}

@test "a device out of reach fails with a remedy, and the other checks still run" {
	run -1 --separate-stderr env PATH="$PWD" "$PERFRIG_BUILD/bin/perfrig" doctor --device adb --symfs none --format tsv
	assert_contains "$(finding connection)" $'failed\tcannot reach adb: there is no adb on PATH\tInstall it'
	assert_contains "$(finding 'host tools')" openssh-client
	assert_contains "$(finding symfs)" "make perf-create-symfs"
	run -2 perfrig doctor --device nonsense
}

@test "a kernel without perf events, a policy that refuses root, and a wrong agent each fail" {
	agent_that_says kernel=3.0.8 perf_events=no
	run -1 perfrig doctor --agent agent
	assert_contains "$output" "Linux 3.0.8 has no perf events"
	assert_contains "$output" CONFIG_PERF_EVENTS
	agent_that_says perf_events=yes uid=0 paranoid=2 user_samples=no
	run -1 perfrig doctor --agent agent
	assert_contains "$output" CAP_PERFMON
	run -1 perfrig doctor --agent /bin/true
	assert_contains "$output" "said nothing about perf events"
	run -1 perfrig doctor --agent /bin/false
	assert_contains "$output" "the agent failed on local with status 1"
}

@test "an old kernel with hidden addresses passes with warnings" {
	agent_that_says {perf_events,user_samples,kernel_samples,system_wide}=yes kptr_restrict=2 max_sample_rate=250
	run -0 perfrig doctor --agent agent --format tsv
	assert_contains "$(finding 'call graphs')" $'warning\tstacks cannot be copied'
	assert_contains "$(finding 'kernel names')" "kptr_restrict is 2"
	assert_contains "$(finding 'sample rate')" "only 250"
}

# remedy_for CHECK ANSWER...: the finding for a shell on a device that gives these answers.
remedy_for() {
	agent_that_says perf_events=yes "${@:2}" uid=2000
	run --separate-stderr perfrig doctor --agent agent --format tsv
	finding "$1"
}

@test "each remedy suits its device" {
	own=({user,kernel}_samples=yes)
	hardened=$(remedy_for permissions android=yes way_to_root=login paranoid=3)
	assert_contains "$hardened" 'adb shell setprop security.perf_harden 0'
	ruled_by_selinux=$(remedy_for permissions android=yes way_to_root=login paranoid=-1 "${own[@]}")
	assert_contains "$ruled_by_selinux" 'has no su'
	refute_contains "$ruled_by_selinux" perf_harden
	refute_contains "$ruled_by_selinux" paranoid
	rooted=$(remedy_for permissions android=yes "way_to_root=\"'su -c'\"" paranoid=1 "${own[@]}")
	assert_contains "$rooted" "--sudo 'su -c'"
	hidden_setting=$(remedy_for 'kernel names' android=yes "way_to_root=\"'su 0'\"" "${own[@]}")
	assert_contains "$hidden_setting" 'as root on the device: sysctl kernel.kptr_restrict=0'
	refute_contains "$hidden_setting" 'kptr_restrict is'
	refute_contains "$hardened$ruled_by_selinux$rooted$hidden_setting" 'sudo s'
	small=$(remedy_for permissions way_to_root=login paranoid=3)
	assert_contains "$small" 'Log in as root'
	assert_contains "$small" 'as root on the device: sysctl kernel.perf_event_paranoid=1'
	assert_contains "$(remedy_for permissions way_to_root=doas paranoid=3)" 'doas sysctl'
	assert_contains "$(remedy_for 'kernel names' kallsyms_absent=yes "${own[@]}")" CONFIG_KALLSYMS
}

@test "the symfs is judged by what its files offer" {
	need_local_recording
	mkdir tree
	gcc -x c - -s -o tree/app <<<'int main(void) { return 0; }'
	perfrig symfs create --symfs stripped --from tree
	run -0 perfrig doctor --symfs stripped --format tsv
	assert_contains "$(finding symfs)" $'warning\tstripped has 1 file: 0 with symbols'
	gcc -x c - -g -o tree/app <<<'int main(void) { return 0; }'
	perfrig symfs create --symfs full --from tree
	run -0 perfrig doctor --symfs full --format tsv
	assert_contains "$(finding symfs)" $'ok\tfull has 1 file: 1 with symbols, 1 with source lines'
	run -0 perfrig doctor --symfs tree --format tsv
	assert_contains "$(finding symfs)" "found by path alone"
}
