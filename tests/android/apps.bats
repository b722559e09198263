# Our own recordings of a process that behaves as an Android app does.
load ../support/common

setup() {
	need_local_recording
	cd "$BATS_TEST_TMPDIR" || return
	gcc -O1 -D_GNU_SOURCE "$BATS_TEST_DIRNAME/app.c" -o app
	mkdir -p build lib/x86_64
}

teardown() {
	[[ -z ${APP:-} ]] || kill "$APP"
}

record() {
	perfrig record -e cpu-clock:u -F 2000 "$@"
}

# hottest COLUMNS ARGUMENT...
hottest() {
	# shellcheck disable=SC2086 # one word for each column
	perfrig report --no-children --sort "${1// /,}" --format tsv "${@:2}" | tsv_columns $1 | sed -n '1s/\t/ /;1p'
}

# install_apk FUNCTION FLAG...: builds libcodec.so and packs it, on a page, as zipalign does.
install_apk() {
	local member=lib/x86_64/libcodec.so
	need zip
	echo "void $1(void) { for (volatile int i = 0; i < 5000000${#1}; i++); }" >codec.c
	gcc -O1 -shared -nostdlib -fuse-ld=bfd -Wl,-z,separate-code,-z,max-page-size=4096 "${@:2}" codec.c -o build/libcodec.so
	strip build/libcodec.so -o $member
	head -c $((4096 - 30 - 3 - 30 - ${#member})) /dev/zero >pad
	rm -f base.apk
	zip -q -0 -X base.apk pad $member
	rm $member
}

@test "the unstripped library names what ran from an APK, with a build-id or without" {
	local flag
	for flag in -Wl,--build-id -Wl,--build-id=none; do
		install_apk decode $flag
		record -- ./app library base.apk 8192
		rm -rf base.apk symfs
		perfrig symfs create --symfs symfs --from build
		assert_equal "$(hottest 'dso symbol' --symfs symfs)" 'libcodec.so decode'
	done
}

@test "after a reinstall, each recording has the names of its own build" {
	local name
	for name in old_decode decode; do
		install_apk $name
		record -o $name.data -- ./app library base.apk 8192
		perfrig symfs create --symfs symfs -i $name.data
	done
	rm base.apk
	for name in old_decode decode; do
		assert_equal "$(hottest 'dso symbol' -i $name.data --symfs symfs)" "libcodec.so $name"
	done
}

@test "an APK that perf recorded is pulled again after a reinstall" {
	local name
	need perf
	for name in old_decode decode; do
		install_apk $name
		HOME=$PWD perf record -q -N --no-bpf-event -e cpu-clock:u -F 2000 -- ./app library base.apk 8192
		perfrig symfs create --symfs symfs -i perf.data
		assert_equal "$(hottest symbol --symfs symfs)" $name
	done
}

is_named() {
	[[ $(<"/proc/$APP/comm") == e.myapplication ]]
}

@test "an app has its whole name, and --comms takes it whole or cut" {
	local name package=com.example.myapplication
	(exec -a $package ./app named) 3>&- &
	APP=$!
	until is_named; do sleep 0.05; done
	record --process $package --duration 0.5
	for name in $package e.myapplication; do
		assert_equal "$(hottest comm --comms "$name")" $package
	done
}

@test "--comms finds an app that perf knows by its cut name" {
	need perf
	(exec -a com.example.myapplication ./app named) 3>&- &
	APP=$!
	until is_named; do sleep 0.05; done
	HOME=$PWD perf record -q -N --no-bpf-event -e cpu-clock:u -F 2000 -p $APP -- sleep 0.5
	assert_equal "$(hottest comm --comms com.example.myapplication)" e.myapplication
}

@test "Java's code is called that, with the command that can name it" {
	record -- ./app jit
	run -0 perfrig report
	assert_contains "$output" "Java or Kotlin"
	assert_contains "$output" "simpleperf record --app"
	refute_contains "$output" "node"
}

@test "time in ART's interpreter says that the methods are missing" {
	echo 'void nterp_op_add(void) { for (volatile int i = 0; i < 50000000; i++); }' >art.c
	echo 'void nterp_op_add(void); int main(void) { nterp_op_add(); }' >main.c
	gcc -O1 -shared art.c -o libart.so
	gcc main.c ./libart.so -o interpreted
	record -- ./interpreted
	run -0 perfrig report
	assert_contains "$output" nterp_op_add
	assert_contains "$output" "simpleperf record --app"
}
