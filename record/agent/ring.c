/* Maps a ring buffer, and copies records out of it. */
#include "ring.h"

#include <sys/mman.h>
#include <unistd.h>

bool ring_add(struct ring *ring, int fd, size_t size)
{
	size_t page_size = sysconf(_SC_PAGESIZE);

	vector_push(&ring->fds, fd);
	if (ring->control)
		return ioctl(fd, EVENT_SET_OUTPUT, ring->fds.items[0]) == 0;
	void *memory = mmap(NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (memory == MAP_FAILED)
		return false;
	ring->control = memory;
	ring->data = (uint8_t *)memory + page_size;
	ring->size = size;
	return true;
}

void ring_switch(const struct ring *ring, unsigned long request)
{
	vector_for_each (fd, &ring->fds)
		ioctl(*fd, request, 0);
}

/*
 * A 32-bit program cannot read all 64 bits of the head at once, and a 32-bit kernel wraps at 32 of
 * them. The low half says enough.
 */
static uint32_t unread_size(const struct ring *ring)
{
	const volatile struct ring_control *control = ring->control;

	return control ? (uint32_t)(control->head - ring->tail) : 0;
}

bool ring_is_nearly_full(const struct ring *ring)
{
	return unread_size(ring) > ring->size / 4 * 3;
}

void ring_mark_end(struct ring *ring)
{
	ring->head = ring->tail + unread_size(ring);
	__sync_synchronize();
}

struct record_header *ring_next(struct ring *ring, struct buffer *scratch)
{
	struct record_header header;

	if (ring->tail == ring->head)
		return NULL;
	size_t offset = ring->tail & (ring->size - 1);

	memcpy(&header, ring->data + offset, sizeof(header));
	bool is_sound = header.size >= sizeof(header) && header.size <= ring->head - ring->tail;

	if (is_sound) {
		size_t before_wrap = MIN(header.size, ring->size - offset);

		buffer_truncate(scratch, 0);
		buffer_append(scratch, ring->data + offset, before_wrap);
		buffer_append(scratch, ring->data, header.size - before_wrap);
	}
	ring->tail = is_sound ? ring->tail + header.size : ring->head;
	__sync_synchronize();
	*(volatile uint64_t *)&ring->control->tail = ring->tail;
	return is_sound ? (struct record_header *)scratch->data : NULL;
}

void ring_release(struct ring *ring)
{
	if (ring->control)
		munmap(ring->control, sysconf(_SC_PAGESIZE) + ring->size);
	vector_for_each (fd, &ring->fds)
		close(*fd);
	vector_release(&ring->fds);
	*ring = (struct ring){ 0 };
}
