# shellcheck shell=bash
# NAME.data: tests/trace/delays.c with the sets of --trace, and NAME.slow what it printed. On the
# arm64 board, a 64-bit shell runs it as a 32-bit program too, called delays32.
trap 'perfrig board stop qemu:armhf; perfrig board stop qemu:arm64' EXIT

build() {
	"$1-gcc" -O1 -D_GNU_SOURCE -static -pthread -Isrc/include src/tests/trace/delays.c -o "$2"
}

record() {
	perfrig record --device "qemu:$1" --deploy-dir /tmp/traces -e cpu-clock -F 9 --call-graph fp \
		--trace sched,irq,syscalls -o "$1.data" -- sh -c "$2" >"$1.slow"
}

build arm-linux-gnueabihf delays
perfrig deploy --device qemu:armhf --deploy-dir /tmp/traces delays
record armhf 'delays hog'
perfrig board stop qemu:armhf

mv delays delays32
build aarch64-linux-gnu delays
perfrig deploy --device qemu:arm64 --deploy-dir /tmp/traces delays delays32
rm delays delays32
record arm64 'delays hog; exec delays32'
