#!/usr/bin/env bats
# Help, suggestions and man pages, over every command.
load ../support/common
load ../mk/checkout

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	COMMANDS=$(basename -s .c "$ROOT"/cli/commands/*.c)
}

# options_of COMMAND: the long names in its help.
options_of() {
	perfrig "$1" --help | sed -nE 's/^  (-., |    )--(\[no-\])?([a-z0-9-]+).*/\3/p'
}

@test "each command is listed, and its help has an example whose options it accepts" {
	local command example list
	list=$(perfrig --help)
	for command in $COMMANDS; do
		assert_contains "$list" $'\n'"  $command "
		example=$(perfrig help "$command" | sed -n '/^Example/{n;p}')
		assert_contains "$example" "  perfrig $command "
		# Options are parsed in order, so a last --help checks them and runs nothing.
		run -0 xargs env <<<"${example%% -- *} --help"
		assert_contains "$output" "Usage: perfrig $command"
	done
}

@test "a mistyped command gets a suggestion" {
	local command
	for command in $COMMANDS help --help --version; do
		run -2 perfrig "${command:0:1}$command"
		assert_contains "$output" "Did you mean \`perfrig $command\`?"
	done
	run -2 perfrig reprot
	assert_contains "$output" "perfrig report"
	run -2 perfrig zzzzzz
	assert_contains "$output" 'lists the commands'
}

@test "a mistyped option gets a suggestion, in every command" {
	local command option
	assert_contains "$(options_of report)" children
	for command in $COMMANDS; do
		for option in $(options_of "$command" | sed -n 1p) help; do
			run -2 perfrig "$command" "--${option}x=1"
			assert_contains "$output" "Did you mean --$option?"
		done
	done
	run -2 perfrig report --no-chidren
	assert_contains "$output" 'Did you mean --no-children?'
	run -2 perfrig doctor -device adb
	assert_contains "$output" 'Did you mean --device?'
	run -2 perfrig report --zzzzzz
	assert_contains "$output" 'lists the options'
}

@test "the man pages are well formed, and hold every command, option, example and make target" {
	need mandoc
	local command word overview page targets
	show() { mandoc -T ascii -O width=200 "share/man/man${1##*.}/$1" | sed 's/.\x08//g'; }
	make_checkout install PREFIX="$PWD"
	mandoc -T lint -W warning share/man/*/*
	overview=$(show perfrig.1)
	for command in $COMMANDS; do
		assert_contains "$overview" "perfrig-$command(1)"
		page=$(show "perfrig-$command.1" | sed 's/\[no-\]//')
		assert_contains "$page" "$(perfrig "$command" --help | sed -n '/^Example/{n;p}')"
		for word in $(options_of "$command"); do
			assert_contains "$page" "--$word"
		done
	done
	assert_contains "$(show perfrig-record.1)" '-o, --output FILE'
	page=$(show perfrig-make.7)
	targets=$(grep -oE '^perf-[a-z-]*[a-z]' "$ROOT/mk/perf.mk")
	while read -r word; do
		assert_contains "$page" "$word"
	done <<<"$targets"
	assert_contains "$page" 'seconds to record (default: 10)'
}
