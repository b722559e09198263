/* Encodes and decodes one reading of the tasks' CPU times. */
#include "perfdata/wire/task_times.h"

void task_times_put_heading(struct field_writer out, const struct task_times_heading *heading)
{
	put_u64(out, heading->elapsed_ns);
	put_u32(out, heading->ticks_per_second);
	put_u8(out, heading->ends_look);
}

struct task_times_heading task_times_read_heading(struct cursor *cursor)
{
	struct task_times_heading heading = { .elapsed_ns = cursor_u64(cursor) };

	heading.ticks_per_second = cursor_u32(cursor);
	heading.ends_look = cursor_u8(cursor);
	return heading;
}

void task_times_put(struct field_writer out, const struct task_times *task)
{
	put_u32(out, task->pid);
	put_u32(out, task->parent_pid);
	put_u32(out, task->tid);
	put_u64(out, task->start_ticks);
	put_u64(out, task->own.user);
	put_u64(out, task->own.system);
	put_u64(out, task->children.user);
	put_u64(out, task->children.system);
	buffer_append(out.buffer, task->comm, strlen(task->comm) + 1);
}

bool task_times_read(struct cursor *cursor, struct task_times *task)
{
	task->pid = cursor_u32(cursor);
	task->parent_pid = cursor_u32(cursor);
	task->tid = cursor_u32(cursor);
	task->start_ticks = cursor_u64(cursor);
	task->own.user = cursor_u64(cursor);
	task->own.system = cursor_u64(cursor);
	task->children.user = cursor_u64(cursor);
	task->children.system = cursor_u64(cursor);
	task->comm = cursor_string(cursor);
	return !cursor->failed;
}
