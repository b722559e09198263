#!/usr/bin/env bats
load ../../support/common

@test "a BPF function's name is found behind types of every size that clang writes" {
	need clang llvm-objcopy
	cd "$BATS_TEST_TMPDIR" || return
	cat >program.c <<-'C'
		enum colour { RED, GREEN };
		union either { int a; long b; };
		struct packet { char bytes[7]; enum colour colour; union either either; } last;
		int a_name_longer_than_the_kernel_keeps(struct packet *packet, int at) { return packet->bytes[at] + last.colour; }
	C
	cat >list.c <<-'C'
		#include <stdio.h>
		#include "btf_names.h"
		int main(void) {
			static uint8_t btf[65536];
			size_t size = fread(btf, 1, sizeof(btf), stdin);
			const char *name;
			for (uint32_t id = 1; (name = btf_type_name((struct bytes){ btf, size }, id)); id++)
				if (*name) puts(name);
		}
	C
	clang -target bpf -g -O2 -c program.c
	llvm-objcopy --dump-section .BTF=btf program.o
	cc -D_GNU_SOURCE -I"$ROOT/include" -I"$ROOT/record/agent" list.c "$ROOT/record/agent/btf_names.c" \
		"$ROOT/base/cursor.c" -o list
	assert_equal "$(./list <btf | LC_ALL=C sort | xargs)" \
		".bss __ARRAY_SIZE_TYPE__ a_name_longer_than_the_kernel_keeps char colour either int last long packet"
}
