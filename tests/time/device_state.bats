# Frequencies, temperatures and memory: how they are recorded, and what is said of them.
# shellcheck disable=SC2154 # bats sets stderr
load ../support/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# compose FILE LINE...: thread 10 has a sample each 100 ms from 1000 to 1900, among those lines.
compose() {
	{
		printf '%s\n' '1000 10 comm app' '1000 10 jit work' "${@:2}"
		seq -f '%g 10 user' 1000 100 1900
	} | "$PERFRIG_BUILD/tests/report/export/compose" "${BOOT:-boot}" 1700000000 >"$1"
}

summary() {
	perfrig summary "$@" | tr -s ' \n' ' '
}

# gauge NAME FIELD [FLAG...]
gauge() {
	perfrig info --format tsv "${@:3}" | awk -F '\t' -v name="$1" -v field="$2" '$2 == name && $3 == field { print $4 }'
}

@test "the summary warns of a limit that fell and of a hot zone, but only for the time that had them" {
	compose perf.data '999 0 frequency 1800000 1800000' '999 0 temperature 60000 85000 soc' \
		'1550 0 frequency 900000 900000' '1550 0 temperature 91500 85000 soc'
	assert_contains "$(summary)" "Warning: The device throttled: for 40% of the samples, the CPU's limit was down from \
1.80 GHz to 900 MHz on average. Zone soc reached 91.5 C, and the kernel slows the device from 85.0 C."
	refute_contains "$(summary --time 1,1.5)" Warning
}

@test "the summary warns of a frequency that changed, and not of a steady low one or a warm zone" {
	compose perf.data '999 0 frequency 600000 1800000' '1250 0 frequency 1800000 1800000'
	assert_contains "$(summary)" \
		"The frequency changed: for 30% of the samples, the CPU ran at 600 MHz on average, against 1.80 GHz"
	compose perf.data '999 0 frequency 600000 600000' '999 0 temperature 84000 85000 soc' '999 0 temperature 99000 0 gpu'
	refute_contains "$(summary)" Warning
}

@test "diff says what another frequency alone would do, and is silent where they agree or one is unknown" {
	compose fast.data '999 0 frequency 1800000 1800000'
	compose slow.data '999 0 frequency 1200000 1200000' '999 0 temperature 85000 85000 soc'
	compose unknown.data
	run -0 --separate-stderr perfrig diff fast.data slow.data
	assert_contains "$stderr" "at 1.80 GHz on average in the old recording, and at 1.20 GHz in the new."
	assert_contains "$stderr" "may change times by +50%"
	assert_contains "$stderr" "the new recording may look slower than it is."
	refute_contains "$(perfrig diff fast.data fast.data 2>&1)" warning
	refute_contains "$(perfrig diff fast.data unknown.data 2>&1)" warning
}

@test "merge keeps the gauges of two machines apart" {
	compose one.data '999 0 frequency 1800000 0' '999 0 temperature -5000 0 soc' '999 10 memory 4096'
	BOOT=other compose two.data '999 0 frequency 600000 0' '999 0 temperature 70000 0 soc'
	perfrig merge one.data two.data -o perf.data
	assert_equal "$(gauge 'CPU 0 frequency' least) $(gauge 'CPU 1 frequency' most)" "1800000 600000"
	assert_equal "$(gauge 'soc temperature' most) $(gauge 'Resident memory of 10' most)" "-5000 4096"
	assert_contains "$(perfrig info)" "70.0 C to 70.0 C (1 reading)"
}

# Files stand in for cpufreq and for three zones, of which one cannot be read.
fake_sysfs() {
	local cpu
	mkdir -p cpu/cpufreq thermal/{thermal_zone{0,1,2},cooling_device0}
	echo 1800000 | tee cpu/cpufreq/scaling_{cur,max}_freq >/dev/null
	echo soc | tee thermal/thermal_zone{0,1,2}/type >/dev/null
	echo 50000 | tee thermal/thermal_zone{0,1}/temp >/dev/null
	echo active >thermal/thermal_zone0/trip_point_0_type
	echo 40000 >thermal/thermal_zone0/trip_point_0_temp
	echo passive >thermal/thermal_zone0/trip_point_1_type
	echo 85000 >thermal/thermal_zone0/trip_point_1_temp
	for cpu in /sys/devices/system/cpu/cpu[0-9]*; do
		mount --bind cpu "$cpu"
	done
	mount --bind thermal /sys/class/thermal
}

@test "the agent follows cpufreq and the thermal zones as they change" {
	need_root "mount files over sysfs"
	[[ -d /sys/class/thermal ]] || skip "this kernel has no thermal class"
	cat >throttle.sh <<-'END'
		echo 90000 1<>thermal/thermal_zone0/temp
		echo 1000000 1<>cpu/cpufreq/scaling_max_freq
		echo 1000000 1<>cpu/cpufreq/scaling_cur_freq
		until perfrig info 2>&1 | grep '50.0 C to 90.0 C' && perfrig info 2>&1 | grep '1.00 GHz to'; do :; done
		for i in $(seq 100000); do :; done
	END
	unshare --mount --propagation private bash -ec \
		"$(declare -f fake_sysfs); fake_sysfs; perfrig record -q -e cpu-clock --duration 60 -- sh throttle.sh"
	assert_equal "$(gauge 'CPU 0 frequency' least) $(gauge 'CPU 0 frequency' most)" "1000000 1800000"
	assert_equal "$(gauge 'soc (thermal_zone1) temperature' most)" 50000
	assert_empty "$(gauge 'soc (thermal_zone2) temperature' most)"
	assert_contains "$(summary)" "down from 1.80 GHz to 1.00 GHz on average. Zone soc reached 90.0 C, and the kernel slows the device from 85.0 C."
}

@test "a child's leak shows in its resident memory, and page faults lead to the function" {
	need_local_recording
	cc -O1 -g -Wl,--build-id "$BATS_TEST_DIRNAME/leaker.c" -o leaker
	perfrig record -q -e page-faults -c 1 -g -- sh -c './leaker; true'
	local name
	name="Resident memory of $(perfrig threads --format tsv --comms leaker | tsv_columns pid)"
	assert_between "$(($(gauge "$name" most) - $(gauge "$name" least)))" 1e6 4e7
	assert_between "$(perfrig report --format tsv --children -g none --time 50%-100% --sort symbol |
		tsv_sum children symbol remember)" 90 100
}
