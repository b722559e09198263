load ../../support/common

setup() {
	need jq
	cd "$BATS_TEST_TMPDIR" || return
	"$PERFRIG_BUILD/tests/report/export/compose" boot 1700000000 >perf.data <<-'END'
		1000 10 comm camera
		1000 20 comm encoder
		1000 10 jit draw
		1000 20 jit squeeze
		1000 10 kernel copy_page
		1000 10 in
		1000.5 10 begin frame
		1001 10 user
		1002 10 user
		1003 10 system
		1003.25 10 end frame
		1004 10 out
		1004 20 in
		1005 20 user
		1005.5 20 mark sent
		1007 20 user
		1008 30 mark outsider
		1010 0 span
	END
}

teardown() {
	[[ ! -d ${PROFILER_CLI_SESSION_DIR:-} ]] || {
		loader stop --all >/dev/null || kill "$(sed -n 's/.*running as pid \([0-9]*\).*/\1/p' load.log)"
		rm -r "$PROFILER_CLI_SESSION_DIR"
	}
}

loader() {
	node "$PERFRIG_BUILD/tests/report/export/loader/node_modules/.bin/profiler-cli" "$@" 3>&-
}

load_export() {
	need node
	[[ -e $PERFRIG_BUILD/tests/report/export/loader/installed ]] ||
		skip "npm could not install the Firefox Profiler's loader"
	# Its socket lies here, and a socket's path must be short.
	PROFILER_CLI_SESSION_DIR=$(mktemp -d)
	export PROFILER_CLI_SESSION_DIR PROFILER_CLI_NO_SYMBOLICATE=1 PROFILER_CLI_LOAD_TIMEOUT_MS=120000
	perfrig export --format firefox -o timeline.json "$@"
	# It gives its daemon half a second to start, which a busy machine does not keep.
	loader load timeline.json --session test >load.log 2>&1 ||
		assert_contains "$(<load.log)" "still starting"
	for _ in {1..100}; do
		loader session use test &>>load.log && loader profile info &>>load.log && return
		sleep 0.2
	done
	fail "$(<load.log)"
}

# loaded_functions THREAD: the name, self and total samples of each.
loaded_functions() {
	loader thread functions --thread "$1" --include-idle --limit 0 --json |
		jq -r '.functions[] | [.name, .selfSamples, .totalSamples] | @tsv' | sort
}

# The same, from perfrig's own stacks.
folded_functions() {
	perfrig export --format folded "$@" | sed 's/_\[k\]//g' | awk -F ';' -v OFS='\t' '{
		count = $NF; sub(/.* /, "", count); sub(/ [0-9]+$/, "")
		self[$NF] += count
		for (i = 2; i <= NF; i++) if (!seen[NR, $i]++) total[$i] += count
	} END { for (name in total) print name, self[name] + 0, total[name] }' | sort
}

@test "the profiler's loader finds the same totals, CPU times and marker times" {
	load_export
	assert_equal "$(loader thread list --sort index --json | jq -c '[.threads[] | [.name, .pid, .cpuMs]]')" \
		'[["camera","10",2],["encoder","20",2],["","30",0]]'
	assert_equal "$(loaded_functions t-0)" $'copy_page\t1\t1\ndraw\t2\t3'
	assert_equal "$(loaded_functions t-1)" "$(folded_functions --pid 20)"
	assert_equal "$(loader thread markers --thread t-0,t-1,t-2 --list --json |
		jq -r '.flatMarkers[] | [.name, (.start + 1000) * 1e6, (.duration // 0) * 1e6] | @tsv')" \
		"$(perfrig markers --format tsv | tsv_columns name time_ns duration_ns)"
}

@test "the loader weighs samples by their periods" {
	printf '1000 10 %s\n' 'jit draw' 'kernel copy_page' 'user 200' 'user 200' 'user 600' 'system 3000' |
		"$PERFRIG_BUILD/tests/report/export/compose" boot 1700000000 >perf.data
	load_export
	assert_equal "$(loaded_functions t-0)" $'copy_page\t3\t3\ndraw\t1\t4'
}

@test "the loader finds a real program's inlined functions, and no stack bytes are exported" {
	need_local_recording
	cat >inlined.c <<-'END'
		#include <time.h>
		static volatile long sink;
		static inline __attribute__((always_inline)) void inner(void) { for (int i = 0; i < 1000000; i++) sink++; }
		__attribute__((noinline)) void outer(void) { inner(); }
		int main(void) { volatile char secret[] = "on-the-stack"; while (clock() < 200000) outer(); return !secret[0]; }
	END
	cc -O1 -g -Wl,--build-id inlined.c -o inlined
	perfrig record -e cpu-clock --call-graph dwarf -- ./inlined
	pid=$(perfrig threads --comms inlined --format tsv | tsv_columns pid)
	load_export --pid "$pid"
	assert_equal "$(loaded_functions t-0 | grep -E '^(main|outer|inner)\s')" \
		"$(folded_functions | grep -E '^(main|outer|inner)\s')"
	assert_equal "$(jq '.shared | . as $s | .frameTable | [range(.length) as $i |
		select($s.stringArray[$s.funcTable.name[.func[$i]]] == "inner") | .inlineDepth[$i]] | max' timeline.json)" 1
	refute_contains "$(<timeline.json)" on-the-stack
}

@test "the loader finds the gauges as counters, with their levels" {
	"$PERFRIG_BUILD/tests/report/export/compose" boot 1700000000 >perf.data <<-'END'
		1000 10 jit draw
		1000 0 frequency 1800000 0
		1000 0 temperature 45500 0 soc
		1000 10 memory 4096
		1000 99 memory 4096
		1001 10 user
		1500 0 frequency 600000 0
		1500 0 temperature 61250 0 soc
		1500 10 memory 12288
		2000 10 user
	END
	load_export
	loader counter list --json >counters.json
	assert_equal "$(jq -c '[.counters[] | [.label, .unit, .pid, .graph[0], .graph[-1]]]' counters.json)" \
		'[["CPU 0 frequency","MHz","10",1800,600],["soc temperature","°C","10",45.5,61.25],["Resident memory","bytes","10",4096,12288]]'
}

@test "frames have categories, and times count from the wall clock of the start" {
	perfrig export --format firefox >timeline.json
	assert_equal "$(jq -c '[.meta.categories[.shared.frameTable.category[]].name] | unique' timeline.json)" \
		'["JIT","Kernel"]'
	assert_equal "$(jq -c '[.meta.startTime == 1700000001000, (.threads[0].samples | .time == [1, 2, 3])]' \
		timeline.json)" '[true,true]'
}

@test "filters choose the samples and the markers" {
	assert_equal "$(perfrig export --format firefox --pid 20 |
		jq -c '[.threads[] | [.pid, .samples.length, .markers.length]]')" '[["20",2,1]]'
}

@test "names stay text" {
	printf '1 5 comm "a\\\n1 5 jit </script>\xff\n2 5 user\n3 5 mark \x1b"},\n' |
		"$PERFRIG_BUILD/tests/report/export/compose" boot 1 >perf.data
	assert_equal "$(perfrig export --format firefox | jq -c '[.threads[0].name, .shared.stringArray[0, -1]]')" \
		'["\"a\\","</script>\\xff","\u001b\"},"]'
}

@test "make perf-timeline exports the last recording" {
	mkdir -p perf-out
	mv perf.data perf-out
	perfrig symfs create --symfs perf-out/symfs
	make -s -f "$ROOT/mk/perf.mk" perf-timeline PERF_PERFRIG="$PERFRIG_BUILD/bin/perfrig"
	assert_equal "$(jq '[.threads[].samples.length] | add' perf-out/timeline.json)" 5
}
