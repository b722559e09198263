#!/usr/bin/env bats
# The real vmlinux and modules of the board named by $BOARD, against its own kallsyms.
load ../support/common
load ../support/boards

setup_file() {
	local debug
	need_private_board "$BOARD"
	cd "$BATS_FILE_TMPDIR" || return
	debug=$("$BATS_TEST_DIRNAME/fetch-debug-kernel.sh" "$BOARD" "$(board_field "$BOARD" kernel)" \
		"$(awk '/^linux-image/ { print $2 }' "$(board_field "$BOARD" packages)")")
	VMLINUX=$(echo "$debug"/usr/lib/debug/boot/vmlinux-*)
	export VMLINUX MODULES=$debug/usr/lib/debug/lib/modules
	{
		on_board "$BOARD" sh -c 'cat /sys/module/*/sections/.plt' | sed 's/^0x//; s/$/ t .plt/'
		on_board "$BOARD" cat /proc/kallsyms
	} | LC_ALL=C sort -s -k 1,1 >kallsyms
	record_network_traffic
	# Without their magic, perfrig's notes are passed over, which leaves what perf would record.
	LC_ALL=C sed 's/perfrig\x01/xxxxxxx\x01/g' noted.data >bare.data
	perfrig symfs create --symfs symfs --vmlinux "$VMLINUX" --from "$MODULES" -i noted.data
}

teardown_file() {
	perfrig board stop "qemu:$BOARD"
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

record_network_traffic() {
	local traffic
	on_board "$BOARD" sh -c 'until [ -e /tmp/recorded ]; do head -c 20000 /dev/zero; done' >/dev/null 3>&- &
	traffic=$!
	perfrig record --device "qemu:$BOARD" -a -e cpu-clock -F 249 --call-graph fp --duration 15 -o noted.data
	on_board "$BOARD" touch /tmp/recorded
	wait "$traffic"
}

# kernel_frames OPTIONS...: each distinct "ADDRESS NAME (DSO) KIND" of the kernel and modules.
kernel_frames() {
	perfrig script --no-inline -F ip,sym,dso "$@" 2>script.log |
		awk '
			/\(\[kernel\.|virtio/ {
				print $1, $2, $3, callee ~ /^(el1h_64_(irq|sync)|__(irq|dabt)_svc)?$/ ? "interrupted" : "return"
			}
			{ callee = $2 }' | sort -u
}

# Prints the frames whose name kallsyms gives neither to their address nor, as befits a return
# address, to the one before. Several names can share an address. kallsyms also lists the labels
# inside an assembler function, for which vmlinux gives the function. Past the end of the text,
# where the kernel's own walker can stray, there need be no name.
differ_from_kallsyms() {
	{
		readelf -sW "$VMLINUX" | awk '$4 == "NOTYPE" && $3 == 0 { print 0, "label", $8 }'
		awk '$2 ~ /^[tTwW]$/ && $3 !~ /^(\$|\.L)/ || $3 == "_etext" { print $1, "symbol", $3 }' kallsyms
		awk '{ print $1, "used", $2, $3, $4 }' "$1"
	} | LC_ALL=C sort | awk '
		$2 == "label" { is_label[$3] = 1; next }
		$2 == "symbol" && $1 "" != start { start = $1 ""; before = names; names = " " }
		$2 == "symbol" {
			names = names $3 " "
			if (!($3 in is_label)) around = names
			if ($3 == "_etext") past_text = 1
			next
		}
		past_text && $3 == "[unknown]" && $4 ~ /kernel\.kallsyms/ { next }
		!index(names around ($1 "" == start && $5 == "return" ? before : ""), " " $3 " ") { print $0, "is" names }'
}

kernel_slide() {
	echo $((16#$(awk '$3 == "_stext" { print $1 }' kallsyms) -
		16#$(readelf -sW "$VMLINUX" | awk '$8 == "_stext" { print $2 }')))
}

is_in_plt() {
	[[ $(awk -v at="$1" '$1 "" > at "" { exit } $3 !~ /^\$/ { name = $3 } END { print name }' kallsyms) == .plt ]]
}

# Drops the unnamed frames that lie in no function: in a module's PLT, or where addr2line too finds
# none in vmlinux. Assembler code has such stretches, which kallsyms gives to the function before.
without_gaps() {
	local slide address name dso kind at
	slide=$(kernel_slide)
	while read -r address name dso kind; do
		if [[ $name == "[unknown]" && $dso == *kernel.kallsyms* ]]; then
			at=$((16#$address - slide))
			[[ $kind != return ]] || at=$((at - 1))
			[[ $(llvm-addr2line -f -e "$VMLINUX" "$(printf %x "$at")") != '??'* ]] || continue
		elif [[ $name == "[unknown]" ]] && is_in_plt "$address"; then
			continue
		fi
		echo "$address $name $dso $kind"
	done
}

# assert_named_as_kallsyms FILTER OPTIONS...
assert_named_as_kallsyms() {
	kernel_frames "${@:2}" | "$1" >frames
	assert_between "$(grep -c kernel.kallsyms frames)" 100 100000
	assert_between "$(grep -c virtio_net frames)" 3 100000
	assert_empty "$(differ_from_kallsyms frames)"
}

# places_in DSO_PATTERN: from the frames on standard input, each distinct "ADDRESS FILE:LINE".
places_in() {
	awk -v dso="$1" '
		address != "" { print address, NF == 1 && /:[1-9][0-9]*$/ ? $1 : "none"; address = "" }
		$2 ~ dso { address = $1 }' | sort -u
}

@test "the recording alone names the kernel and its modules as kallsyms does" {
	assert_named_as_kallsyms cat -i noted.data
}

@test "with vmlinux and the modules in the symfs, the names are the same" {
	assert_named_as_kallsyms without_gaps -i noted.data --symfs symfs
}

@test "a recording without kernel symbols has no names of its own" {
	assert_equal "$(kernel_frames -i bare.data | cut -d' ' -f2 | sort -u)" "[unknown]"
}

@test "the symfs names a recording that has no kernel symbols" {
	assert_named_as_kallsyms without_gaps -i bare.data --symfs symfs
}

@test "kernel source lines are those of addr2line" {
	local slide address
	slide=$(kernel_slide)
	for recording in noted bare; do
		perfrig script -i $recording.data --symfs symfs -G -F ip,dso,srcline |
			places_in kernel.kallsyms >found
		assert_between "$(wc -l <found)" 50 100000
		while read -r address _; do printf '%x\n' $((16#$address - slide)); done <found |
			llvm-addr2line -s -e "$VMLINUX" | sed 's/ .*//; s/.*:0$/none/' >expected
		assert_equal "$(sed 's|.*[ /]||' found)" "$(<expected)"
	done
}

@test "a module has source lines too" {
	for recording in noted bare; do
		perfrig script -i $recording.data --symfs symfs --no-inline -F ip,dso,srcline |
			places_in 'virtio_net[].]' |
			while read -r address place; do is_in_plt "$address" || echo "$address $place"; done >found
		assert_empty "$(grep -vE '\.[ch]:[1-9][0-9]*$' found)"
		assert_contains "$(<found)" virtio_net.c:
	done
}
