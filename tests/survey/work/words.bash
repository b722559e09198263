# shellcheck shell=bash
declare -A count
tally() {
	local word
	printf -v word %x $(($1 * 7919 % 10007))
	[[ $word =~ ^[0-9]+$ ]] || count[${word//a/b}]=$((${#count[@]} + 1))
}
for ((n = 0; ; n++)); do tally $n; done
