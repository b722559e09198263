# shellcheck shell=bash
# ARCH.data: all of the planted causes on that board, with `--trace sched,irq`. The program is in ARCH/.
# The arm64 board also has plain.data, with neither tracepoints nor stacks, and off-cpu.data.
trap 'perfrig board stop qemu:armhf; perfrig board stop qemu:arm64' EXIT

# record ARCH FILE RECORD_ARGUMENT...
record() {
	perfrig record --device "qemu:$1" --deploy-dir /tmp/why -e cpu-clock -F 199 -o "$2" "${@:3}"
}

# record_causes ARCH TRIPLET CFLAG...
record_causes() {
	mkdir -p "$1/tmp/why"
	"$2-gcc" -D_GNU_SOURCE -O2 -g -fno-omit-frame-pointer -Wl,--build-id "${@:3}" -Isrc/include -pthread \
		src/tests/report/why/planted.c -o "$1/tmp/why/planted"
	perfrig deploy --device "qemu:$1" --deploy-dir /tmp/why "$1/tmp/why/planted"
	record "$1" "$1.data" --trace sched,irq --call-graph auto,512 -- planted work lock chain hog inversion faults pipe
}

record_causes armhf arm-linux-gnueabihf -funwind-tables
perfrig board stop qemu:armhf
record_causes arm64 aarch64-linux-gnu
record arm64 plain.data -- planted work lock hog
record arm64 off-cpu.data --off-cpu --call-graph auto,512 -- planted lock
