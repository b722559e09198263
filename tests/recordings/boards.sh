# shellcheck shell=bash
# DEVICE.data: the example, stripped, with call graphs. Its full builds are in DEVICE/. A starved
# emulator spends any amount of time in its kernel, so only local.data has samples from there.
# rivals-DEVICE.data: two processes that share a core and then sleep. rivals-DEVICE.spent has each
# one's pid and its CPU time by its own clock.
trap 'perfrig board stop qemu:armhf; perfrig board stop qemu:arm64' EXIT

# record_example DEVICE EVENT FRAMES TRIPLET CFLAG...
record_example() {
	local name=${1#qemu:} file
	local built=$name/tmp/example
	local compile=("$4-gcc" -D_GNU_SOURCE -O2 -g -fno-omit-frame-pointer "-Wl,--build-id" "${@:5}")
	mkdir -p "$built" stripped
	"${compile[@]}" -fPIC -shared src/examples/imaging.c -o "$built/libimaging.so"
	"${compile[@]}" -pthread src/examples/camera.c -L"$built" -limaging -o "$built/camera"
	for file in camera libimaging.so; do "$4-strip" "$built/$file" -o "stripped/$file"; done
	perfrig deploy --device "$1" --deploy-dir /tmp/example stripped/*
	rm -r stripped
	# On a busy host, threads on two emulated cores spend much of their time on each other's locks.
	perfrig record --device "$1" --deploy-dir /tmp/example -e "$2" -F 499 --no-switch-events -g \
		-o "$name.data" -- taskset 1 camera "$3"
}

# record_rivals DEVICE COMPILER
record_rivals() {
	"$2" -O1 -D_GNU_SOURCE -Isrc/include src/tests/time/actor.c -o actor
	perfrig deploy --device "$1" --deploy-dir /tmp/rivals actor
	rm actor
	perfrig record --device "$1" --deploy-dir /tmp/rivals -e cpu-clock:u -F 99 -o "rivals-${1#qemu:}.data" -- \
		sh -c 'actor pin spin=1000 nap=500 & actor pin spin=1000 nap=500; wait' >"rivals-${1#qemu:}.spent"
}

record_rivals local cc
record_example local cpu-clock 40 x86_64-linux-gnu -mno-omit-leaf-frame-pointer
rm -r /tmp/rivals /tmp/example
record_rivals qemu:armhf arm-linux-gnueabihf-gcc
record_example qemu:armhf cpu-clock:u 400 arm-linux-gnueabihf -marm -mapcs-frame -funwind-tables
perfrig board stop qemu:armhf
record_example qemu:arm64 cpu-clock:u 400 aarch64-linux-gnu -mno-omit-leaf-frame-pointer
