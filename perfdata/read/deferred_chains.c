/* Keeps each thread's samples until the record with their callers comes. */
#include "deferred_chains.h"

/* Ten minutes of one thread's samples in a single system call. More go without their callers. */
#define MAX_WAITING_BYTES (128 << 20)

struct waiting_thread {
	uint64_t cookie;
	struct buffer samples;
};

static struct waiting_thread *find_thread(struct deferred_chains *chains, uint32_t tid)
{
	const struct hash_entry *entry = hash_map_find(&chains->threads, tid, 0);

	return entry ? entry->pointer : NULL;
}

static bool release(struct deferred_chains *chains, struct waiting_thread *thread)
{
	if (!thread || !thread->samples.size)
		return false;
	buffer_release(&chains->released);
	chains->released = thread->samples;
	chains->waiting_bytes -= thread->samples.size;
	chains->rest = cursor_over(buffer_bytes(&chains->released), false);
	chains->chain.count = 0;
	thread->samples = (struct buffer){ 0 };
	return true;
}

void deferred_chains_hold(struct deferred_chains *chains, const struct record *sample, uint32_t tid,
			  uint64_t cookie)
{
	struct hash_entry *entry = hash_map_get(&chains->threads, tid, 0);

	if (!entry->pointer)
		entry->pointer = xcalloc(1, sizeof(struct waiting_thread));
	struct waiting_thread *thread = entry->pointer;

	if (thread->cookie != cookie || chains->waiting_bytes > MAX_WAITING_BYTES)
		release(chains, thread);
	thread->cookie = cookie;
	buffer_append(&thread->samples, sample->at, sample->size);
	chains->waiting_bytes += sample->size;
}

bool deferred_chains_resolve(struct deferred_chains *chains, struct cursor body, uint32_t tid)
{
	struct waiting_thread *thread = find_thread(chains, tid);
	uint64_t cookie = cursor_u64(&body), count = cursor_u64(&body);

	if (body.failed || count > body.left / sizeof(uint64_t))
		return false;
	if (release(chains, thread) && thread->cookie == cookie)
		while (count--)
			vector_push(&chains->chain, cursor_u64(&body));
	return true;
}

bool deferred_chains_give_up_thread(struct deferred_chains *chains, uint32_t tid)
{
	return release(chains, find_thread(chains, tid));
}

bool deferred_chains_give_up_any(struct deferred_chains *chains)
{
	while (chains->flushed_threads < chains->threads.entries.count)
		if (release(chains,
			    chains->threads.entries.items[chains->flushed_threads++].pointer))
			return true;
	return false;
}

void deferred_chains_release(struct deferred_chains *chains)
{
	vector_for_each (entry, &chains->threads.entries) {
		struct waiting_thread *thread = entry->pointer;

		buffer_release(&thread->samples);
		free(thread);
	}
	hash_map_release(&chains->threads);
	buffer_release(&chains->released);
	vector_release(&chains->chain);
}
