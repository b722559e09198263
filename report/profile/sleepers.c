/* Queues the notes of sleeping threads, and joins the two parts of their stacks. */
#include "sleepers.h"

#include "arch/descriptor.h"

#define NAMED_KERNEL_IMAGE "[kernel]"
#define UNKNOWN_PLACE_NAME "[asleep before the recording]"

void sleepers_keep(struct sleepers *sleepers, const struct event *note)
{
	const struct blocked_event *blocked = &note->blocked;
	struct recorded_symbol *frames = arena_alloc(
		&sleepers->storage, (blocked->kernel_frame_count + 1) * sizeof(*frames));
	struct event kept = *note;

	for (size_t i = 0; i < blocked->kernel_frame_count; i++) {
		frames[i] = blocked->kernel_frames[i];
		frames[i].name = arena_strdup(&sleepers->storage, frames[i].name);
	}
	kept.blocked.kernel_frames = frames;
	if (blocked->stack.size)
		kept.blocked.stack.data =
			arena_memdup(&sleepers->storage, blocked->stack.data, blocked->stack.size);
	vector_push(&sleepers->notes, kept);
}

const struct event *sleepers_take_due(struct sleepers *sleepers, uint64_t time_ns)
{
	struct event *notes = sleepers->notes.items;

	return sleepers->taken < sleepers->notes.count && notes[sleepers->taken].time_ns <= time_ns
		       ? &notes[sleepers->taken++]
		       : NULL;
}

struct event sleepers_make_sample(struct sleepers *sleepers, const struct recording_info *info,
				  const struct event *note, uint32_t source)
{
	const struct architecture *kernel = architecture_of(info->arch);
	const struct blocked_event *blocked = &note->blocked;
	struct user_registers registers = { .abi = blocked->stack_pointer > UINT32_MAX
							   ? PERF_SAMPLE_REGS_ABI_64
							   : PERF_SAMPLE_REGS_ABI_32,
					    .values = sleepers->register_values };
	struct event sample = *note;
	size_t count = 0;

	for_each_register (number, kernel->sampled_register_mask) {
		unsigned int meaning = number < kernel->sampled_register_count
					       ? kernel->sampled_registers[number]
					       : REGISTER_NONE;

		if (meaning != REGISTER_PC && meaning != kernel->stack_pointer)
			continue;
		registers.mask |= REGISTER_BIT(number);
		sleepers->register_values[count++] =
			meaning == REGISTER_PC ? blocked->runtime_addr : blocked->stack_pointer;
	}
	sample.kind = EVENT_SAMPLE;
	sample.mode = CPU_MODE_USER;
	sample.source = source;
	sample.sample = (struct sample_event){ .runtime_addr = blocked->runtime_addr,
					       .registers = registers,
					       .stack = blocked->stack };
	return sample;
}

static uint32_t add_frame(struct sleepers *sleepers, struct profile *profile, uint32_t parent,
			  const struct recorded_symbol *place)
{
	struct stack_table *table = &profile->table;
	struct image_placement label =
		image_set_place_label(profile->images, NAMED_KERNEL_IMAGE, place->name);
	struct hash_entry *frame =
		hash_map_get(&sleepers->frame_numbers, label.start_offset, place->address);

	if (!frame->number) {
		vector_push(&sleepers->kernel_frames,
			    (struct named_kernel_frame){ table->frames.count, *place });
		vector_push(&table->frames,
			    (struct frame){ label.image, label.start_offset, FRAME_KERNEL });
		frame->number = table->frames.count;
	}
	struct hash_entry *stack = hash_map_get(&sleepers->stack_numbers, parent, frame->number);

	if (!stack->number) {
		stack->number = table->stacks.count;
		vector_push(&table->stacks, (struct stack){ parent, frame->number - 1 });
	}
	return stack->number;
}

uint32_t sleepers_add_kernel_frames(struct sleepers *sleepers, struct profile *profile,
				    const struct blocked_event *blocked, uint32_t stack)
{
	size_t count = blocked->kernel_frame_count;

	if (count && !profile->keeps_stacks)
		return add_frame(sleepers, profile, STACK_NOT_RECORDED, blocked->kernel_frames);
	while (count--)
		stack = add_frame(sleepers, profile, stack, &blocked->kernel_frames[count]);
	return stack_is_root(stack)
		       ? add_frame(sleepers, profile, stack,
				   &(struct recorded_symbol){ .name = UNKNOWN_PLACE_NAME })
		       : stack;
}

static uint64_t hash_name(const char *name)
{
	return hash_bytes(name, strlen(name));
}

/* The symbol that holds a frame of the kernel's, and the offset at which it starts. */
static const struct symbol *find_function(const struct frame *frame, uint64_t *start_offset)
{
	const struct symbol *symbol = NULL;
	uint64_t image_vaddr;

	if (frame->flags & FRAME_KERNEL && !image_holds_labels(frame->image) &&
	    image_offset_to_vaddr(frame->image, frame->offset, &image_vaddr))
		symbol = image_find_symbol(frame->image, image_vaddr);
	if (symbol)
		*start_offset = frame->offset - (image_vaddr - symbol->image_vaddr);
	return symbol;
}

void sleepers_place_kernel_frames(const struct sleepers *sleepers, struct profile *profile)
{
	struct frame *frames = profile->table.frames.items;
	AUTO_HASH_MAP by_name = { 0 };
	uint64_t start_offset = 0;

	for (size_t i = 0; sleepers->kernel_frames.count && i < profile->table.frames.count; i++) {
		const struct symbol *symbol = find_function(&frames[i], &start_offset);

		if (symbol)
			hash_map_get(&by_name, hash_name(symbol->name), 0)->number = i;
	}
	vector_for_each (named, &sleepers->kernel_frames) {
		const struct recorded_symbol *place = &named->place;
		const struct hash_entry *entry = hash_map_find(&by_name, hash_name(place->name), 0);
		const struct frame *sampled = entry ? &frames[entry->number] : NULL;
		const struct symbol *symbol = entry ? find_function(sampled, &start_offset) : NULL;

		/* An offset is that of a return address. wchan gives none. */
		if (symbol && strcmp(symbol->name, place->name) == 0 &&
		    place->address <= symbol->size)
			frames[named->frame] = (struct frame){
				sampled->image, start_offset + place->address - !!place->address,
				FRAME_KERNEL | (place->address ? FRAME_RETURN_ADDRESS : 0)
			};
	}
}

void sleepers_release(struct sleepers *sleepers)
{
	vector_release(&sleepers->notes);
	vector_release(&sleepers->kernel_frames);
	hash_map_release(&sleepers->frame_numbers);
	hash_map_release(&sleepers->stack_numbers);
	arena_release(&sleepers->storage);
}
