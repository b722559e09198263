load support/common

# A module may include itself and those of lower layers.
layer_of() {
	case ${1#include/} in
	base/* | perfrig/*) echo 0 base ;;
	arch/*) echo 1 arch ;;
	perfdata/*) echo 2 perfdata ;;
	record/agent/*) echo 3 agent ;;
	record/device/*) echo 3 device ;;
	symfs/*) echo 3 symfs ;;
	record/session/*) echo 4 session ;;
	report/space/*) echo 4 space ;;
	report/unwind/*) echo 5 unwind ;;
	report/profile/*) echo 6 profile ;;
	report/query/*) echo 7 query ;;
	report/view/*) echo 8 view ;;
	report/export/*) echo 8 export ;;
	report/annotate/*) echo 8 annotate ;;
	toolchain/*) echo 9 toolchain ;;
	workflow/*) echo 10 workflow ;;
	cli/*) echo 11 cli ;;
	*) echo 99 unknown ;;
	esac
}

check_includes() {
	local file header from to
	while IFS=: read -r file header; do
		header=${header#*\"} header=${header%%\"*}
		if [[ ! -f include/$header ]]; then
			[[ $header == ../* ]] || continue
			header=$(realpath -m --relative-to=. "${file%/*}/$header")
		fi
		from=$(layer_of "$file") to=$(layer_of "$header")
		[[ $from != 99* && ($from == "$to" || ${to% *} -lt ${from% *}) ]] ||
			echo "$file includes $header"
	done
}

@test "includes point one way" {
	cd "$ROOT"
	grep -rE --include='*.[ch]' '^#include "' arch base cli include perfdata record report symfs toolchain workflow \
		>"$BATS_TEST_TMPDIR/includes"
	export -f layer_of check_includes
	run -0 bash -c check_includes <"$BATS_TEST_TMPDIR/includes"
	assert_empty "$output"
}

@test "only cli/main.c and the agent exit" {
	cd "$ROOT"
	run -1 grep -rnE --include='*.c' --exclude=main.c --exclude-dir=agent '\bexit\(' \
		arch base cli perfdata record report symfs toolchain workflow
}
