#!/usr/bin/env bats
# What can be checked in the README and the manual without running their commands.
load ../support/common
load reader

@test "every command is in an sh block of a page that is run here" {
	local page
	for page in $(pages); do
		[[ -z $(blocks sh "$page") ]] || grep -qE "follow .*\b$page" "$BATS_TEST_DIRNAME"/*.bats ||
			fail "nothing runs the commands of $page"
		assert_empty "$({ blocks '' "$page" && indented_blocks "$page"; } | grep -E '^ *(make|perfrig) ')"
	done
}

@test "every link leads to a file, and to a heading in it" {
	local page link target
	assert_contains "$(links README.md)" docs/
	for page in $(pages); do
		for link in $(links "$page"); do
			target=$ROOT/$(dirname "$page")/${link%#*}
			[[ $link != '#'* ]] || target=$ROOT/$page
			[[ -f $target ]] || fail "$page links to $link, which is missing"
			[[ $link != *'#'* ]] || grep -qxF "${link#*#}" <(anchors "$target") ||
				fail "$page links to $link, which is no heading"
		done
	done
}
