/* Receives the markers that programs send, and turns them into notes. */
#include "markers.h"

#include "base/clock.h"
#include "proc.h"

#define PERFRIG_MARKER_NO_HOOKS
#include "perfrig/marker.h"

enum {
	MAX_MARKERS_PER_SECOND = 50000,
	MAX_SENDERS = 512,
	/* From one sender in one round, so that a flood cannot hold up the samples. */
	MAX_READS = 4096,
	COLLECT_INTERVAL_MS = 10,
};

static bool bind_free_slot(int fd)
{
	for (unsigned int slot = 0; slot < PERFRIG_MARKER_SLOTS; slot++) {
		struct sockaddr_un address;
		socklen_t size = perfrig_marker_address(&address, slot);

		if (bind(fd, (struct sockaddr *)&address, size) == 0)
			return true;
	}
	return false;
}

static bool ask_for_credentials(int fd)
{
	int yes = 1;

	return setsockopt(fd, SOL_SOCKET, SO_PASSCRED, &yes, sizeof(yes)) == 0;
}

void markers_listen(struct markers *markers)
{
	AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd >= 0 && ask_for_credentials(fd) && bind_free_slot(fd) &&
	    listen(fd, MAX_SENDERS) == 0)
		vector_push(&markers->sockets, (struct pollfd){ take_fd(&fd), POLLIN, 0 });
	else if (errno == EADDRINUSE)
		link_warning("markers are left out: %d other recordings take them already",
			     PERFRIG_MARKER_SLOTS);
	else
		link_warning("markers are left out: %s", strerror(errno));
}

/* Senders are not polled: waking for each marker would disturb what is being measured. */
int markers_add_to_poll(const struct markers *markers, poll_list *polled, int timeout_ms)
{
	if (markers->sockets.count && markers->sockets.count <= MAX_SENDERS)
		vector_push(polled, markers->sockets.items[0]);
	return markers->sockets.count > 1 ? MIN(timeout_ms, COLLECT_INTERVAL_MS) : timeout_ms;
}

/* Gives the message's size, 0 at the connection's end, or -1 if nothing waits. */
static ssize_t receive(int fd, struct perfrig_marker_message *message, uint32_t *pid)
{
	/* There is no room for descriptors, so the kernel closes any that are sent along. */
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(struct ucred))];
	} control = { 0 };
	struct iovec contents = { message, offsetof(struct perfrig_marker_message, name) +
						   sizeof(message->name) - 1 };
	struct msghdr header = { .msg_iov = &contents,
				 .msg_iovlen = 1,
				 .msg_control = &control,
				 .msg_controllen = sizeof(control) };
	struct ucred sender = { 0 };

	*message = (struct perfrig_marker_message){ 0 };
	ssize_t size = recvmsg(fd, &header, MSG_DONTWAIT);
	if (size > 0 && header.msg_controllen && control.header.cmsg_type == SCM_CREDENTIALS)
		memcpy(&sender, CMSG_DATA(&control.header), sizeof(sender));
	*pid = sender.pid;
	return size < 0 && errno != EAGAIN && errno != EINTR ? 0 : size;
}

/* The kernel vouches for the pid. A tid that belongs to another process is not believed. */
static uint32_t checked_tid(uint32_t pid, uint32_t claimed_tid, struct event *last)
{
	if (claimed_tid == pid || (last->pid == pid && last->tid == claimed_tid))
		return claimed_tid;
	uint32_t owner = proc_process_of(claimed_tid);

	return claimed_tid && (!owner || owner == pid) ? claimed_tid : pid;
}

static bool is_within_rate(struct markers *markers)
{
	uint64_t now_ns = monotonic_ns();

	if (now_ns - markers->second_start_ns >= NS_PER_SECOND) {
		markers->second_start_ns = now_ns;
		markers->taken_this_second = 0;
	}
	return markers->taken_this_second++ < MAX_MARKERS_PER_SECOND && link_has_room(0);
}

/* Returns false once the sender has gone. */
static bool drain(struct markers *markers, int fd, struct note_writer *notes)
{
	struct event event = { .kind = EVENT_MARKER };

	for (int i = 0; i < MAX_READS; i++) {
		struct perfrig_marker_message message;
		uint32_t pid;
		ssize_t size = receive(fd, &message, &pid);

		if (size <= 0)
			return size < 0;
		markers->drops += message.drops;
		if (message.drops && markers->triggers)
			triggers_see_drops(markers->triggers, pid);
		if (message.kind >= PERFRIG_MARKER_DROPS_ONLY)
			continue;
		if ((size_t)size < offsetof(struct perfrig_marker_message, name) ||
		    message.time_ns > monotonic_ns()) {
			markers->drops++;
			continue;
		}
		message.comm[sizeof(message.comm) - 1] = '\0';
		event.tid = checked_tid(pid, message.tid, &event);
		event.pid = pid;
		event.time_ns = message.time_ns;
		event.marker = (struct marker_event){ (enum marker_phase)message.kind, message.name,
						      message.comm };
		if (markers->triggers)
			triggers_see_marker(markers->triggers, &event);
		if (is_within_rate(markers))
			note_event(notes, &event);
		else
			markers->drops++;
	}
	return true;
}

void markers_collect(struct markers *markers, struct note_writer *notes)
{
	poll_list *sockets = &markers->sockets;
	uint64_t old_drops = markers->drops;
	size_t kept = 1, known = sockets->count;
	int fd;

	if (!known || poll(sockets->items, known, 0) <= 0)
		return;
	while (sockets->count <= MAX_SENDERS &&
	       (fd = accept4(sockets->items[0].fd, NULL, NULL, SOCK_CLOEXEC)) >= 0) {
		ask_for_credentials(fd);
		vector_push(sockets, (struct pollfd){ fd, POLLIN, POLLIN });
	}
	for (size_t i = 1; i < sockets->count; i++) {
		struct pollfd sender = sockets->items[i];

		if (!sender.revents || drain(markers, sender.fd, notes))
			sockets->items[kept++] = sender;
		else
			close(sender.fd);
	}
	sockets->count = kept;
	if (markers->drops != old_drops)
		note_number_fact(notes, FACT_LOST_MARKERS, markers->drops);
}

void markers_release(struct markers *markers)
{
	vector_for_each (socket, &markers->sockets)
		close(socket->fd);
	vector_release(&markers->sockets);
}

bool markers_send(const char *name)
{
	prctl(PR_SET_NAME, TRIGGER_COMM, 0, 0, 0);
	perfrig_mark(name);
	return perfrig_marker_connected();
}
