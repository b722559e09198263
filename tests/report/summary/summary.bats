# shellcheck disable=SC2154 # bats sets stderr
load ../../support/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p symfs/tmp
}

# Reads the lines of tests/report/synthesize.c.
synthesize() {
	"$PERFRIG_BUILD/tests/report/synthesize" symfs/tmp >perf.data
}

summary() {
	perfrig summary --symfs symfs "$@"
}

# section TITLE TEXT: the lines below a title, up to the next empty one.
section() {
	sed -n "/^$1/,/^\$/p" <<<"$2" | sed '1d; /^$/d'
}

assert_one_screen() {
	assert_between "$(wc -l <<<"$1")" 2 60
	assert_between "$(LC_ALL=C.UTF-8 wc -L <<<"$1")" 20 100
}

@test "the tree leaves out start-up, joins runs, folds recursion, and shows a library by its call" {
	synthesize <<-'EOF'
		app 10 10 0 1 40 _start;__libc_start_main;main;run;parse;item;parse;item;hash
		app 10 10 0 2 10 _start;__libc_start_main;main;run;parse;item;hash
		app 10 10 0 3 30 _start;__libc_start_main;main;run;save;std::sort;std::__introsort
		app 10 10 0 4 20 _start;__libc_start_main;main;run;save;std::sort;std::__introsort;less
	EOF
	text=$(summary)
	assert_equal "$(section 'Hot paths' "$text")" "$(
		cat <<-'EOF'
			 100.0%  main > run
			  50.0%  |- parse (recursive) > item > hash
			  50.0%  `- save > std::sort
			  20.0%     `- less
		EOF
	)"
	assert_equal "$(section 'Hottest' "$text" | tr -s ' ')" "$(
		printf '%s\n' ' 50.0% hash in [JIT]' ' 30.0% save in [JIT] 30.0% in std::sort' ' 20.0% less in [JIT]'
	)"
	assert_contains "$text" 'Library calls: std::sort 30%'
}

@test "a virtual machine's interpreter is no step between the methods that it runs" {
	synthesize <<-'EOF'
		app 10 10 0 1 60 main;App.run;mterp_op_invoke;MterpInvoke;App.draw
		app 10 10 0 2 40 main;App.run;art_jni_trampoline;std::sort
	EOF
	assert_equal "$(section 'Hot paths' "$(summary)")" "$(
		printf '%s\n' ' 100.0%  main > App.run' '  60.0%  |- App.draw' "  40.0%  \`- std::sort"
	)"
}

@test "a function between two stretches of unnamed code keeps its time" {
	synthesize <<<'app 10 10 0 1 50 main;outer;eval;inner'
	sed -i '/ outer$/d; / inner$/d' symfs/tmp/perf-10.map
	sed -i 's/ main$/ _start/' symfs/tmp/perf-10.map
	assert_equal "$(section 'Hot paths' "$(summary)")" ' 100.0%  [JIT] > eval > [JIT]'
}

@test "a whole system is shown by process, without the idle task" {
	synthesize <<-'EOF'
		swapper 0 0 0 1 900 idle
		camera 10 10 0 2 20 main;draw
		encoder 10 11 0 3 25 loop;encode
		encoder 10 12 1 4 25 loop;encode
		logd 20 20 1 5 30 main;flush
	EOF
	text=$(summary)
	assert_contains "$text" 'Recorded the whole system'
	assert_contains "$text" '(100 samples)'
	assert_equal "$(section Threads "$text" | sed -n 1,3p | tr -s ' ')" "$(
		printf '%s\n' ' 50.0% camera/encoder (2 threads)' ' 30.0% logd' ' 20.0% camera'
	)"
	assert_contains "$text" '30.0%  logd: main > flush'
	refute_contains "$text" idle
	assert_contains "$text" 'Next:   perfrig summary --comms encoder '

	text=$(summary --comms logd)
	assert_contains "$text" 'Recorded logd'
	assert_contains "$text" 'the filtered'
	assert_contains "$text" '100.0%  flush'
}

@test "wide, deep and hostile stacks still fit one screen, and a function's own name survives" {
	long=$(printf 'scope%s::' {1..14})
	for i in {1..40}; do
		echo "app$((i % 9)) $((10 + i % 9)) $((10 + i % 9)) 0 $i $((i + 5)) $(printf "${long}f%s;" $(seq $((i % 7)) 2 9))${long}leaf$i"
	done >stacks
	printf 'app1 11 11 0 50 300 main;%s\n' "$(printf '漢%.0s' {1..80})" $'\e[2Jwipe' >>stacks
	synthesize <stacks
	text=$(summary)
	assert_one_screen "$text"
	assert_contains "$text" '::leaf40 '
	assert_contains "$text" '\x1b[2Jwipe'
	refute_contains "$text" $'\e'
}

@test "a filter that leaves nothing is not summarised as if it had" {
	synthesize <<<'app 10 10 0 1 40 main;work'
	run -0 --separate-stderr summary --comms other
	assert_contains "$output" 'There are no samples to summarise.'
	refute_contains "$output" 'Next:'
}

# Reads the lines of tests/report/export/compose.c, and gives the summary as one line.
summary_of_times() {
	"$PERFRIG_BUILD/tests/report/export/compose" boot 1 >perf.data
	summary | tr -s ' \n' ' '
}

# samples COUNT: one of a millisecond, each millisecond from 1000 on.
samples() {
	seq -f '%g 7 user' 1000 $((999 + $1))
}

@test "only a program that slept is said to have waited" {
	text=$(summary_of_times < <(echo '1000 7 jit main' && samples 300 && printf '%s\n' '1300 7 out' '2000 7 span'))
	assert_contains "$text" 'The program was waiting for at least 70% of the time.'

	# It ran throughout, but the timer of a starved virtual machine missed most of its ticks.
	text=$(summary_of_times < <(echo '1000 7 jit main' && samples 300 && echo '2000 7 out'))
	assert_contains "$text" 'It used 100% of one CPU.'
	assert_contains "$text" 'The samples cover only 30% of the time that was spent on a CPU.'
	refute_contains "$text" --off-cpu
}

@test "every public recording gives one screen" {
	need_reference corpus
	for file in "$REFERENCE"/corpus/files/*/* "$REFERENCE"/arm/recordings/*; do
		perfrig info -i "$file" >/dev/null 2>&1 || continue
		assert_one_screen "$(perfrig summary -i "$file" --symfs "$REFERENCE/arm/symfs" 2>/dev/null)"
		count=$((${count:-0} + 1))
	done
	assert_between "$count" 50 1000
}

# share_of NAME TEXT: that function's share among the hottest.
share_of() {
	section Hottest "$2" | awk -v name="$1" '$2 == name { print $1 + 0 }'
}

@test "time in the STL, libc and the kernel, and a wait, go to the line that asked for them" {
	need_root 'samples of the kernel'
	need_local_recording
	cp "$BATS_TEST_DIRNAME/shop.cc" .
	g++ -O2 -g -pthread shop.cc -o shop
	perfrig record --off-cpu -- ./shop
	text=$(perfrig summary)
	assert_one_screen "$text"
	assert_contains "$text" 'Recorded ./shop for '
	assert_between "$(share_of shop::rank "$text")" 30 55
	assert_between "$(share_of shop::label "$text")" 18 40
	assert_between "$(share_of shop::refill "$text")" 18 40
	assert_contains "$text" "shop.cc:$(grep -n std::sort shop.cc | cut -d: -f1) "
	assert_contains "$text" '| std::sort(prices.begin(), prices.end());'
	assert_contains "$text" '% in std::sort'
	assert_contains "$text" '% in read'
	assert_contains "$(section 'Hot paths' "$text" | sed -n 1p)" '%  main'
	refute_contains "$text" introsort
	refute_contains "$text" schedule
	assert_contains "$(section Waiting "$text")" 'clerk: shop::queue (shop.cc:'
	assert_contains "$(section Waiting "$text")" 'in std::lock_guard::lock_guard [syscall futex]'
	assert_contains "$text" 'perfrig annotate '
	eval "$(sed -n 's/^Next: *//p' <<<"$text")" >/dev/null

	# A source that changed since the build is not quoted.
	touch -d '+1 hour' shop.cc
	refute_contains "$(perfrig summary)" 'prices.begin()'

	# Another build is named before anything else.
	g++ -pthread -x c++ - -o shop <<<'int main() {}'
	run -3 --separate-stderr perfrig summary --strict
	assert_contains "${lines[0]}" 'Warning: '
	assert_contains "$(tr -s ' \n' ' ' <<<"$output")" 'is not the file that ran'
}
