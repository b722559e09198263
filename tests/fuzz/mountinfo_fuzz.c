#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../record/agent/outer_paths.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("mountinfo", MFD_CLOEXEC);
	ssize_t written = write(fd, data, size);
	struct arena storage = { 0 };
	AUTO_FREE string_list paths = { 0 };
	const char *file = arena_printf(&storage, "/proc/self/fd/%d", fd);

	assert(written == (ssize_t)size);
	outer_paths_by_mounts(file, file, "/my box/bin/app", &storage, &paths);
	vector_for_each (path, &paths)
		assert(strlen(*path) <= 2 * size + strlen("/my box/bin/app"));
	arena_release(&storage);
	close(fd);
	return 0;
}
