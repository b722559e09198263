/* Lists, stops, sends and removes. It acts only on what its own listing of the store shows. */
#include "store_service.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "link.h"
#include "perfdata/wire/writer_fields.h"
#include "store.h"

#define STOP_LIMIT_NS (120 * NS_PER_SECOND)

enum {
	STOP_STEP_MS = 50,
	PART_SIZE = 64 << 10,
};

static void send_entry(const struct store_entry *entry)
{
	AUTO_BUFFER payload = { 0 };
	struct field_writer out = fields_little_endian(&payload);

	put_u8(out, entry->is_file);
	put_u8(out, entry->medium);
	put_u32(out, entry->pid);
	put_u32(out, entry->serial);
	put_u64(out, entry->size);
	put_string(out, entry->path);
	put_string(out, entry->command_line);
	link_send(FRAME_STORE, buffer_bytes(&payload));
}

/* Gives the pid of an agent that still runs, or 0. */
static struct error *find_running(const char *place, int signal_number, uint32_t *pid)
{
	AUTO_ARENA storage = { 0 };
	AUTO_FREE store_entries entries = { 0 };

	*pid = 0;
	TRY(store_list(place, &storage, &entries));
	vector_for_each (entry, &entries) {
		if (entry->is_file || !entry->pid)
			continue;
		*pid = entry->pid;
		if (kill((pid_t)*pid, signal_number) != 0 && errno != ESRCH)
			return error_system(errno, "cannot stop the agent with pid %" PRIu32, *pid);
	}
	return NULL;
}

static struct error *stop_all(const char *place)
{
	uint64_t deadline_ns = monotonic_ns() + STOP_LIMIT_NS;
	uint32_t pid;

	TRY(find_running(place, SIGTERM, &pid));
	while (pid && !link_should_stop()) {
		if (monotonic_ns() > deadline_ns)
			return error_advise(
				error_new("the agent with pid %" PRIu32 " has not stopped", pid),
				"Without --stop, collect fetches what it has stored so far.");
		link_poll(NULL, STOP_STEP_MS);
		TRY(find_running(place, 0, &pid));
	}
	return NULL;
}

static struct error *send_file(const struct store_entry *entry)
{
	AUTO_CLOSE int fd = open(entry->path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	uint8_t part[PART_SIZE];

	if (fd < 0)
		return error_system(errno, "cannot open %s", entry->path);
	for (uint64_t left = entry->size; left && !link_should_stop();) {
		ssize_t got = read(fd, part, MIN(left, sizeof(part)));

		if (got <= 0)
			return error_system(got ? errno : EIO, "cannot read %s", entry->path);
		link_send(FRAME_STORE, (struct bytes){ part, got });
		link_poll(NULL, 0);
		link_has_room(UINT64_MAX);
		left -= got;
	}
	return NULL;
}

static struct error *remove_file(const struct store_entry *entry)
{
	if (entry->pid || unlink(entry->path) == 0 || errno == ENOENT)
		return NULL;
	return error_system(errno, "cannot remove %s", entry->path);
}

static bool is_named(const struct request *request, const struct store_entry *entry)
{
	vector_for_each (path, &request->stored_paths)
		if (strcmp(*path, entry->path) == 0)
			return true;
	return false;
}

struct error *store_serve(const struct request *request)
{
	AUTO_ARENA storage = { 0 };
	AUTO_FREE store_entries entries = { 0 };
	uint64_t action = request->store_action;

	if (action == STORE_STOP)
		TRY(stop_all(request->store));
	TRY(store_list(request->store, &storage, &entries));
	vector_for_each (entry, &entries) {
		if (action == STORE_LIST || action == STORE_STOP)
			send_entry(entry);
		else if (is_named(request, entry))
			TRY(action == STORE_SEND ? send_file(entry) : remove_file(entry));
	}
	return NULL;
}
