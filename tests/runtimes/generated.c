/*
 * main calls run, which calls code that was generated at run time and keeps no frame record.
 * The argument says where the time goes: in that code ("self"), or in a function that it calls,
 * which has a record ("framed") or none ("bare"). A second argument names the code.
 */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))
#define ROUNDS 200000000

/* As in Python 3.12: sub $8, %rsp; call *%rsi; add $8, %rsp; ret */
static const unsigned char calls[] = { 0x48, 0x83, 0xec, 8, 0xff, 0xd6, 0x48, 0x83, 0xc4, 8, 0xc3 };
/* 1: dec %rdi; jnz 1b; ret */
static const unsigned char spins[] = { 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3 };

typedef void callee(long rounds);
typedef void generated(long rounds, callee *next);

static KEPT void bare(long rounds)
{
	while (rounds--)
		__asm__ volatile("");
}

static KEPT void framed(long rounds)
{
	while (rounds--)
		__asm__ volatile("" : : "r"(__builtin_frame_address(0)));
}

static KEPT void run(generated *code, callee *next)
{
	code(ROUNDS, next);
	__asm__ volatile("");
}

int main(int argc, char **argv)
{
	int is_self = argc < 2 || strcmp(argv[1], "self") == 0;
	size_t size = is_self ? sizeof(spins) : sizeof(calls);
	void *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	FILE *map = fopen(path, "we");

	if (code == MAP_FAILED || !map)
		return 1;
	memcpy(code, is_self ? spins : calls, size);
	fprintf(map, "%lx %zx %s\n", (unsigned long)code, size, argc > 2 ? argv[2] : "generated");
	if (fclose(map) != 0)
		return 1;
	puts(path);
	run((generated *)code, !is_self && strcmp(argv[1], "bare") == 0 ? bare : framed);
	return 0;
}
