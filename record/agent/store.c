/* Finds a store, proves that it is this user's alone, and lists it. */
#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "medium.h"
#include "proc.h"

enum {
	MAX_COMMAND_LINE_SIZE = 4096
};

/* An Android app can write only its own directory, where the host has put the agent. */
static const char *place_of_agent(struct arena *storage)
{
	AUTO_FREE char *path = realpath("/proc/self/exe", NULL);
	AUTO_FREE char *private_name = xasprintf("perfrig-%u", geteuid());
	char *directory = path ? dirname(path) : NULL;

	if (!directory || strcmp(path_basename(directory), private_name) != 0)
		return NULL;
	return arena_strdup(storage, dirname(directory));
}

static void find_places(const char *chosen, struct arena *storage, string_list *places)
{
	const char *const usual[] = {
		"/data/local/tmp",	"/var/lib", "/var/tmp", geteuid() ? NULL : "/root",
		getenv("HOME"),		"/tmp",	    "/dev/shm", "/run",
		place_of_agent(storage)
	};

	if (chosen)
		vector_push(places, chosen);
	for (size_t i = 0; i < ARRAY_SIZE(usual) && !chosen; i++)
		/* At boot HOME is /, where a later login would not look. */
		if (usual[i] && *usual[i] == '/' && usual[i][1])
			vector_push(places, usual[i]);
}

static char *store_path(const char *place)
{
	return xasprintf("%s%sperfrig-store-%u", place, text_ends_with(place, "/") ? "" : "/",
			 geteuid());
}

static struct error *open_store(const char *place, struct store *store)
{
	AUTO_FREE char *path = store_path(place);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0)
		return error_system(errno, "cannot open %s", path);
	bool has_no_owners = !medium_has_owners(path);

	if (!has_no_owners && status.st_uid != geteuid())
		return error_new("%s belongs to another user", path);
	if (!has_no_owners && status.st_mode & (S_IRWXG | S_IRWXO))
		return error_new("%s is open to other users", path);
	*store = (struct store){ .medium = medium_of(path), .has_no_owners = has_no_owners };
	store->path = TAKE(path);
	store->fd = take_fd(&fd);
	return NULL;
}

static struct error *create_in(const char *place, struct store *store)
{
	AUTO_FREE char *path = store_path(place);

	if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || access(path, W_OK) != 0)
		return error_system(errno, "cannot write %s", path);
	AUTO_CLOSE int parent = open(place, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	/* A parent that may not be read is left to the file system's own journal. */
	if (parent >= 0)
		fsync(parent);
	return open_store(place, store);
}

struct error *store_create(const char *place, struct store *store)
{
	AUTO_ARENA storage = { 0 };
	AUTO_FREE string_list places = { 0 };
	AUTO_BUFFER refusals = { 0 };

	find_places(place, &storage, &places);
	for (unsigned int medium = MEDIUM_DISK; medium <= MEDIUM_RAM; medium++) {
		vector_for_each (candidate, &places) {
			if (medium_of(*candidate) != medium)
				continue;
			AUTO(error) *refusal = create_in(*candidate, store);

			if (!refusal)
				return NULL;
			buffer_printf(&refusals, "\n%s", refusal->message);
		}
	}
	return error_advise(
		error_new("there is no place to store the recording:%s", buffer_string(&refusals)),
		"Name a directory that can be written with --store DIR.");
}

void store_release(struct store *store)
{
	if (store->path)
		close(store->fd);
	free(TAKE(store->path));
}

static uint32_t serial_of(const char *name)
{
	return strtoul(name, NULL, 10);
}

struct store_use store_measure(const struct store *store)
{
	AUTO_ARENA storage = { 0 };
	AUTO_FREE string_list names = { 0 };
	struct store_use use = { 0 };
	struct stat status;

	proc_list_names(&names, &storage, "%s", store->path);
	vector_for_each (name, &names) {
		if (fstatat(store->fd, *name, &status, AT_SYMLINK_NOFOLLOW) == 0)
			use.bytes += status.st_size;
		use.last_serial = MAX(use.last_serial, serial_of(*name));
	}
	return use;
}

struct error *store_add_file(const struct store *store, const char *name, int *fd)
{
	struct flock lock = { .l_type = F_WRLCK };

	*fd = openat(store->fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (*fd < 0)
		return error_system(errno, "cannot create %s/%s", store->path, name);
	if (fcntl(*fd, F_SETLK, &lock) != 0 || (fsync(store->fd) != 0 && errno != EINVAL))
		return error_system(errno, "cannot lock and keep %s/%s", store->path, name);
	return NULL;
}

static struct error *add_entry(const struct store *store, const char *name, struct arena *storage,
			       store_entries *entries)
{
	AUTO_CLOSE int fd = openat(store->fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct flock lock = { .l_type = F_RDLCK };
	char command_line[MAX_COMMAND_LINE_SIZE] = "";
	bool is_file = text_ends_with(name, STORED_EXTENSION);
	struct stat before, status;

	if (fd < 0 && errno == ENOENT)
		return NULL;
	/* It is locked before its first byte, and has its final size once it is no longer locked.
	 */
	if (fd < 0 || fstat(fd, &before) != 0 || fcntl(fd, F_GETLK, &lock) != 0 ||
	    fstat(fd, &status) != 0 ||
	    (!is_file && read(fd, command_line, sizeof(command_line) - 1) < 0))
		return error_system(errno, "cannot read %s/%s", store->path, name);
	if (!S_ISREG(status.st_mode) || !before.st_size || !status.st_nlink)
		return NULL;
	if (lock.l_type != F_UNLCK && lock.l_pid <= 0)
		return error_advise(
			error_new("an agent in another container writes %s/%s", store->path, name),
			"Collect it from there.");
	vector_push(entries,
		    (struct store_entry){ .is_file = is_file,
					  .medium = store->medium,
					  .pid = lock.l_type == F_UNLCK ? 0 : lock.l_pid,
					  .serial = serial_of(name),
					  .size = status.st_size,
					  .path = arena_printf(storage, "%s/%s", store->path, name),
					  .command_line = arena_strdup(storage, command_line) });
	return NULL;
}

static struct error *add_entries(const struct store *store, struct arena *storage,
				 store_entries *entries)
{
	AUTO_FREE string_list names = { 0 };

	if (!proc_list_names(&names, storage, "%s", store->path))
		return error_system(errno, "cannot list %s", store->path);
	vector_for_each (name, &names)
		if (text_ends_with(*name, STORED_EXTENSION) ||
		    text_ends_with(*name, STORE_RUNNING_EXTENSION))
			TRY(add_entry(store, *name, storage, entries));
	return NULL;
}

struct directory_id {
	dev_t device;
	ino_t inode;
};

typedef VECTOR(struct directory_id) directory_ids;

/* Several places may be one, as where /var/tmp is a link to /tmp. */
static bool is_first_visit(directory_ids *seen, const struct store *store)
{
	struct stat status = { 0 };

	fstat(store->fd, &status);
	vector_for_each (id, seen)
		if (id->device == status.st_dev && id->inode == status.st_ino)
			return false;
	vector_push(seen, (struct directory_id){ status.st_dev, status.st_ino });
	return true;
}

struct error *store_list(const char *place, struct arena *storage, store_entries *entries)
{
	AUTO_FREE string_list places = { 0 };
	AUTO_FREE directory_ids seen = { 0 };

	find_places(place, storage, &places);
	vector_for_each (candidate, &places) {
		CLEANUP(store_release) struct store store = { 0 };
		AUTO(error) *refusal = open_store(*candidate, &store);

		if (refusal && place && refusal->errnum != ENOENT)
			return TAKE(refusal);
		if (!refusal && is_first_visit(&seen, &store))
			TRY(add_entries(&store, storage, entries));
	}
	return NULL;
}
