# shellcheck shell=bash
# Reads the manual. A PAGE is a path from the checkout's root.

pages() {
	(cd "$ROOT" && echo README.md docs/*.md)
}

# blocks LANGUAGE PAGE: the lines of its code blocks in that language.
blocks() {
	awk -v wanted="\`\`\`$1" '/^```/ { shown = !inside && $0 == wanted; inside = !inside; next } shown' "$ROOT/$2"
}

# The lines that Markdown shows as code because they are indented.
indented_blocks() {
	awk '/^```/ { inside = !inside } !inside && /^    /' "$ROOT/$1"
}

links() {
	grep -oP '\]\(\K[^):]+(?=\))' "$ROOT/$1"
}

anchors() {
	sed -nE 's/^#+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

# Shortens what would run long or until a key is pressed, and leaves out what works in perfrig's
# own checkout: tests/fresh runs `make deps`, and tests/record/agent builds agents.
commands_of() {
	blocks sh "$1" | sed -E -e ':join' -e '/\\$/ { N; s/\\\n//; b join }' \
		-e '/^make (deps|agent|bench)/d' \
		-e "s|/path/to/|$PWD/path/to/|g" \
		-e 's/(--duration |RECORD_DURATION=)[0-9]+/\11/' \
		-e 's/^perfrig (top|cpu) /&--duration 1 /' \
		-e "s|.* --tui .*|echo q \| TERM=xterm script -qec '&' /dev/null|"
}

# follow PAGE...: runs each command, and fails at the first that does.
follow() {
	local page command commands
	for page; do
		mapfile -t commands < <(commands_of "$page")
		((${#commands[@]})) || fail "$page shows no command" || return
		for command in "${commands[@]}"; do
			bash -o pipefail -c "$command" </dev/null >shown 2>&1 ||
				fail "$page: $command" "$(<shown)" || return
			[[ $command != *perf-run* ]] || refute grep -E 'did not run|never ran' shown || return
		done
	done
}
