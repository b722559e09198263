# shellcheck disable=SC2154 # bats sets stderr
load ../support/common
load ../support/boards

setup_file() {
	need_local_recording
	cd "$BATS_FILE_TMPDIR" || return
	cat >spin.c <<-'EOF'
		#include <time.h>
		volatile unsigned long sink;
		__attribute__((noinline)) void spin_here(void) { for (int i = 0; i < 1000000; i++) sink++; }
		__attribute__((noinline)) void outer(void) { spin_here(); }
		int main(int argc, char **argv) {
			char pace = argc > 1 ? *argv[1] : 0;
			while (pace == 'f' || clock() < CLOCKS_PER_SEC / (pace == 'b' ? 5 : 1)) outer();
		}
	EOF
	cc -O0 -g -Wl,--build-id spin.c -o spin.full
	strip spin.full -o spin
	perfrig symfs create --symfs symfs --from spin.full
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

teardown() {
	tmux -S "$BATS_TEST_TMPDIR/socket" kill-server 2>/dev/null || true
}

terminal() {
	tmux -u -S "$BATS_TEST_TMPDIR/socket" -f /dev/null "$@"
}

# Afterwards the terminal shows the status, and whether its modes are as they were.
start_on_terminal() {
	terminal new-session -d -x 110 -y 30 "trap : INT; modes=\$(stty -g); $1; status=\$?
		[ \$modes = \$(stty -g) ] && echo restored, status \$status; read -r _"
}

# await_screen TEXT [1]: waits for the text to be on the screen, or with 1 to be gone.
await_screen() {
	local attempt
	for ((attempt = 0; attempt < 600; attempt++)); do
		screen=$(terminal capture-pane -p)
		[[ $screen == *"$1"* ]] && ((!${2:-0})) && return
		[[ $screen != *"$1"* ]] && ((${2:-0})) && return
		sleep 0.1
	done
	fail "waited in vain about '$1' on the screen:" "$screen"
}

# press KEYS TEXT: the keys lead to the text.
press() {
	local keys
	read -ra keys <<<"$1"
	terminal send-keys "${keys[@]}"
	await_screen "$2"
}

await_exit() {
	await_screen "restored, status $1"
	assert_equal "$(terminal display-message -p '#{alternate_on} #{cursor_flag}')" "0 1"
}

# Sets `pid` to that of the spinning program.
start_top() {
	start_on_terminal "perfrig top --symfs '$PWD/symfs' -d 0.2 -s pid,symbol $* -- '$PWD/spin' forever"
	await_screen "[.] spin_here"
	pid=$(awk '/spin_here/ { print $2 }' <<<"$screen")
}

top_pid() {
	pgrep -P "$(terminal display-message -p '#{pane_pid}')"
}

@test "top names a stripped program from the symfs, in plain tables, until the command ends" {
	run -0 --separate-stderr perfrig top --symfs symfs -d 0.2 -E 1 -- ./spin
	assert_between "$(grep -c 'samples/s' <<<"$output")" 2 10000
	assert_contains "${lines[-1]}" "[.] spin_here"
	refute_contains "$output" $'\e'
	assert_contains "$stderr" "of samples are named"
}

@test "the screen survives resizing, and Ctrl-C ends it and its command" {
	need tmux
	start_top
	assert_equal "$(grep -c 'samples/s, 0 lost.*% kernel' <<<"$screen")" 1
	terminal resize-window -x 5 -y 2
	await_screen "spin_here" 1
	terminal resize-window -x 120 -y 40
	await_screen "w save"
	await_screen "[.] spin_here"
	kill -0 "$pid"
	terminal send-keys C-c
	await_exit 0
	run -1 kill -0 "$pid"
}

@test "the screen searches, shows callers, zooms and sorts" {
	need tmux
	start_top
	press "/ N o n e" "0 rows by share, matching 'None'"
	press "BSpace BSpace BSpace BSpace N _ H Enter" "1 row by share, matching 'N_H'"
	press Enter "frame pointers"
	await_screen "outer"
	press "Enter p" "in process $pid spin"
	press t "in thread $pid spin"
	press "/ n _ h Enter l" "in library spin"
	press s "Shared Object"
	press o "by dso"
	terminal send-keys Escape
	await_screen "in library" 1
	press "?" "zoom into its process"
	terminal send-keys q
	await_exit 0
}

@test "a paused screen stands still, and saves a private recording with names and callers" {
	need tmux
	start_top -g
	press Space "[PAUSED]"
	local paused=${screen%%Overhead*}
	press w "saved the recent samples as top-"
	assert_equal "${screen%%Overhead*}" "$paused"
	terminal send-keys Space
	await_screen PAUSED 1
	assert_equal "$(stat -c %a top-*.data)" 600
	run -0 --separate-stderr perfrig report -i top-*.data --symfs symfs --strict --no-children -g folded,caller
	assert_contains "$output" "main;outer;spin_here"
}

@test "the last table stays when the agent is lost" {
	need tmux pgrep
	start_top
	kill -KILL "$(pgrep -P "$(top_pid)")"
	await_screen "the recording has stopped"
	assert_contains "$screen" "[DEVICE LOST]"
	assert_contains "$screen" "[.] spin_here"
	press Enter "outer"
	terminal send-keys q
	await_exit 1
}

@test "a signal gives the terminal back" {
	need tmux pgrep
	start_top
	kill -TERM "$(top_pid)"
	await_exit 0
}

@test "top leaves its last table, and the command's output, when the command ends" {
	need tmux
	start_on_terminal "perfrig top --symfs symfs -E 3 -- sh -c 'echo hello; ./spin briefly'"
	await_exit 0
	assert_contains "$screen" "hello"
	assert_contains "$screen" "[.] spin_here"
}

@test "report --tui browses a recording, and shows odd names as text" {
	need tmux
	cp spin $'é\e[2J'
	perfrig record -g -o odd.data -- $'./é\e[2J' briefly
	start_on_terminal "perfrig report --tui -i odd.data --symfs symfs"
	await_screen "[.] spin_here"
	await_screen 'é\x1b[2J'
	press c "Overhead"
	press Enter "outer"
	press i "of samples are named"
	terminal send-keys q
	await_exit 0
}

@test "the screen shows a row's callees and its instructions" {
	need tmux
	perfrig record -g -e cpu-clock:u -o calls.data -- ./spin briefly
	start_on_terminal "perfrig report --tui -i calls.data --symfs symfs"
	await_screen "[.] spin_here"
	press "/ o u t e r Enter e" "Callees, as shares"
	await_screen "spin_here"
	refute_contains "$screen" main
	press Enter "main"
	press "Enter / n _ h Enter a" "Source and instructions"
	await_screen "spin_here in spin"
	await_screen "sink++"
	press "BSpace BSpace s s a" "This row is no function"
	terminal send-keys q
	await_exit 0
}

# Leaves a program on the board that the host lacks, and an empty symfs.
prepare_pull() {
	need arm-linux-gnueabihf-gcc
	need_board armhf
	symfs=$BATS_TEST_TMPDIR/symfs
	# Under emulation, starting can take all of its second. So its clock counts rounds of work.
	echo 'long rounds(void) { static long done; return done += 20000; }' >rounds.c
	arm-linux-gnueabihf-gcc -O0 -Wl,--build-id -Dclock=rounds spin.c rounds.c -o spin.arm
	copy_to_board armhf spin.arm "/tmp/$1"
	perfrig symfs create --symfs "$symfs"
}

@test "top shows rows and takes keys while it pulls, and names them when the file has come" {
	need tmux flock
	local lock
	prepare_pull top-screen
	# A pull waits for as long as another perfrig writes in the symfs.
	exec {lock}<"$symfs"
	flock "$lock"
	start_on_terminal "perfrig top --device qemu:armhf --symfs '$symfs' -d 0.2 -- /tmp/top-screen forever"
	await_screen "pulling /"
	await_screen "[.] 0x0000"
	press "?" "its callees"
	press BSpace "[.] 0x0000"
	flock -u "$lock"
	await_screen "[.] spin_here"
	terminal send-keys q
	await_exit 0
}

@test "plain tables say what is pulled, and the last one waits for it" {
	prepare_pull top-plain
	run -0 --separate-stderr perfrig top --device qemu:armhf --symfs "$symfs" --dsos top-plain -E 1 -- /tmp/top-plain
	assert_contains "$stderr" "pulling /tmp/top-plain"
	assert_contains "${lines[-1]}" "[.] spin_here"
}

@test "report --tui needs a terminal" {
	run -1 --separate-stderr perfrig report --tui
	assert_contains "$stderr" "needs a terminal"
}

@test "top gives one message for a process that does not exist" {
	run -1 --separate-stderr perfrig top --process no-such-process
	assert_empty "$output"
	assert_contains "$stderr" "no-such-process"
}
