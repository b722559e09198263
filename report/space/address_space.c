#include "report/space/address_space.h"

#include "base/vector.h"

/* Four times the kernel's default vm.max_map_count. Past it, new mappings are ignored. */
#define MAX_MAPPINGS 262144

struct address_space {
	VECTOR(struct mapping) mappings; /* sorted, and never overlapping */
	uint64_t version;
	size_t owners;
};

static uint64_t new_version(void)
{
	static uint64_t last_version;

	return ++last_version;
}

struct address_space *address_space_create(void)
{
	struct address_space space = { .version = new_version(), .owners = 1 };

	return xmemdup(&space, sizeof(space));
}

struct address_space *address_space_share(struct address_space *space)
{
	space->owners++;
	return space;
}

void address_space_destroy(struct address_space *space)
{
	if (!space || --space->owners)
		return;
	vector_release(&space->mappings);
	free(space);
}

static struct address_space *make_private(struct address_space *shared)
{
	if (shared->owners == 1)
		return shared;
	struct address_space *copy = address_space_create();

	vector_for_each (mapping, &shared->mappings)
		vector_push(&copy->mappings, *mapping);
	shared->owners--;
	return copy;
}

/* Puts `count` mappings where those from `first` up to `last` are. */
static void splice(struct address_space *space, size_t first, size_t last,
		   const struct mapping *mappings, size_t count)
{
	size_t following = space->mappings.count - last;

	vector_reserve(&space->mappings, first + count + following);
	struct mapping *items = space->mappings.items;
	memmove(items + first + count, items + last, following * sizeof(*items));
	memcpy(items + first, mappings, count * sizeof(*items));
	space->mappings.count = first + count + following;
}

void address_space_map(struct address_space **owner, const struct mapping *mapping)
{
	if (mapping->start >= mapping->end)
		return;
	struct address_space *space = *owner = make_private(*owner);
	const struct mapping *old = space->mappings.items;
	size_t first = sorted_upper_bound(old, space->mappings.count, end, mapping->start);
	size_t last = sorted_upper_bound(old, space->mappings.count, start, mapping->end - 1);
	struct mapping parts[3];
	size_t count = 0;

	if (first < last && old[first].start < mapping->start) {
		parts[count] = old[first];
		parts[count++].end = mapping->start;
	}
	if (space->mappings.count < MAX_MAPPINGS || first < last)
		parts[count++] = *mapping;
	if (first < last && old[last - 1].end > mapping->end) {
		parts[count] = old[last - 1];
		parts[count].start_offset = mapping_offset(&old[last - 1], mapping->end);
		parts[count++].start = mapping->end;
	}
	/* A JIT maps its memory again and again, which changes no address's meaning. */
	for (size_t i = first; i < last; i++)
		if (old[i].image != mapping->image ||
		    old[i].is_executable != mapping->is_executable ||
		    mapping_offset(&old[i], mapping->start) != mapping->start_offset)
			space->version = new_version();
	splice(space, first, last, parts, count);
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t runtime_addr)
{
	const struct mapping *mappings = space->mappings.items;
	size_t after = sorted_upper_bound(mappings, space->mappings.count, start, runtime_addr);

	return after && runtime_addr < mappings[after - 1].end ? &mappings[after - 1] : NULL;
}

uint64_t address_space_version(const struct address_space *space)
{
	return space->version;
}

const struct mapping *address_space_mappings(const struct address_space *space, size_t *count)
{
	*count = space->mappings.count;
	return space->mappings.items;
}
