#!/usr/bin/env bats
# The files that record a boot. `make test-field` boots a board with them.
load ../../support/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	ARCH=$(basename "$(perfrig_agent)" | sed s/perfrig-agent-//)
}

perfrig_agent() {
	local agent
	for agent in "$PERFRIG_BUILD"/libexec/perfrig/perfrig-agent-*; do
		! "$agent" --version >/dev/null 2>&1 || { echo "$agent" && return; }
	done
	fail "no agent runs here"
}

@test "each init system gets its own files, readable whatever the umask" {
	umask 077
	perfrig autostart --arch "$ARCH" -o busybox
	assert_equal "$(cd busybox && find . -type f -perm 755 | sort | xargs)" \
		"./etc/init.d/S00perfrig ./usr/libexec/perfrig/perfrig-agent ./usr/libexec/perfrig/record-boot"
	assert_empty "$(find busybox -mindepth 1 -type d ! -perm 755)"
	perfrig autostart --agent "$(perfrig_agent)" --init systemd --store /data -o systemd
	perfrig autostart --agent "$(perfrig_agent)" --init systemd --store /data -o systemd
	assert_contains "$(<systemd/etc/systemd/system/sysinit.target.wants/perfrig-boot.service)" 'RequiresMountsFor="/data"'
	perfrig autostart --arch "$ARCH" --init none -o none
	assert_equal "$(ls none)" usr
}

@test "the script records with no host, and says in plain text why it cannot" {
	need_root "record the whole system"
	perfrig autostart --arch "$ARCH" --store "$PWD/it's here" --duration 30 -F 99 -o root
	sed -i "s|^exec /usr|exec root/usr|" root/usr/libexec/perfrig/record-boot
	run -1 root/usr/libexec/perfrig/record-boot
	assert_contains "$output" "perfrig: there is no place to store the recording"
	mkdir "it's here"
	run -0 root/usr/libexec/perfrig/record-boot
	assert_contains "$output" "for at most 30 s"
	perfrig collect --store "it's here" --stop
	assert_contains "$(perfrig info)" "perfrig autostart --arch"
}

@test "nothing is written through a link that leaves the root" {
	mkdir root outside
	ln -s "$PWD/outside" root/usr
	run -1 perfrig autostart --arch "$ARCH" -o root
	assert_contains "$output" "is a link that leads out of root"
	assert_empty "$(ls outside)"
}

@test "what cannot work at boot is refused" {
	run -2 perfrig autostart -o root
	run -2 perfrig autostart --arch "$ARCH" -o root --process app
	run -2 perfrig autostart --arch "$ARCH" -o root --store relative
	run -1 perfrig autostart --arch vax -o root
	assert_contains "$output" "no agent for 'vax'"
	refute test -e root
}
