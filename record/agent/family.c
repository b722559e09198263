/* Sorts out the forks in batches, since each CPU's ring gives them in an order of its own. */
#include "family.h"

#include "proc.h"

void family_add(struct family *family, uint32_t pid)
{
	if (pid && !id_list_contains(&family->pids, pid))
		vector_push(&family->pids, pid);
}

void family_see_fork(struct family *family, uint32_t pid, uint32_t parent_pid, uint64_t time_ns)
{
	if (pid != parent_pid && family->takes_children && family->pids.count)
		vector_push(&family->births, (struct birth){ time_ns, pid, parent_pid });
}

static int compare_births(const void *left, const void *right)
{
	return COMPARE(((const struct birth *)left)->time_ns,
		       ((const struct birth *)right)->time_ns);
}

void family_update(struct family *family)
{
	AUTO_HASH_MAP is_member = { 0 };

	vector_for_each (pid, &family->pids)
		hash_map_get(&is_member, *pid, 0)->number = true;
	vector_sort(&family->births, compare_births);
	vector_for_each (birth, &family->births) {
		uint64_t inherits = hash_map_get(&is_member, birth->parent_pid, 0)->number;

		hash_map_get(&is_member, birth->pid, 0)->number = inherits;
	}
	family->births.count = family->pids.count = 0;
	vector_for_each (process, &is_member.entries)
		if (process->number && !proc_is_gone(process->key))
			vector_push(&family->pids, process->key);
}

void family_release(struct family *family)
{
	vector_release(&family->pids);
	vector_release(&family->births);
}
