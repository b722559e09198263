/*
 * Does what an Android app's process does, on plain Linux:
 *
 *     app library APK OFFSET    runs the code at that offset of an APK
 *     app jit                   runs code in ART's JIT cache
 *     app named                 cuts its name as Android does, and runs until it is ended
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static int run_code(int fd, off_t offset)
{
	char *code = mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, offset);

	if (code == MAP_FAILED)
		return 1;
	((void (*)(void))code)();
	return 0;
}

static int run_jit(void)
{
	/* mov $0x8000000, %ecx; 1: dec %ecx; jnz 1b; ret */
	static const char loop[] = "\xb9\x00\x00\x00\x08\xff\xc9\x75\xfc\xc3";
	int fd = memfd_create("jit-cache", 0);

	return write(fd, loop, sizeof(loop)) != sizeof(loop) || run_code(fd, 0);
}

static int run_named(const char *package)
{
	if (prctl(PR_SET_NAME, package + strlen(package) - 15) != 0)
		return 1;
	alarm(120);
	for (volatile unsigned int i = 0;; i++)
		continue;
}

int main(int count, char **words)
{
	if (count == 4)
		return run_code(open(words[2], O_RDONLY), strtol(words[3], NULL, 10));
	return strcmp(words[1], "jit") == 0 ? run_jit() : run_named(words[0]);
}
