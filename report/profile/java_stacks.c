/* Hides ART's frames beside Java methods, and joins the forms of one method. */
#include "java_stacks.h"

#include "base/hash_map.h"
#include "base/string_table.h"
#include "base/text.h"
#include "symfs/symbols/java.h"

enum frame_role {
	ROLE_NATIVE,
	ROLE_METHOD,
	ROLE_RUNTIME,
	ROLE_JNI_TRAMPOLINE, /* What it calls is a method too, though libart.so may hold it. */
};

struct java_frame {
	enum frame_role role;
	bool is_interpreted;
	uint32_t method_plus_one; /* the number of its name, if the JIT compiled it */
	uint32_t shown;		  /* the frame that stands for it */
};

struct tidier {
	struct stack_table *table;
	bool show_art_frames;
	VECTOR(struct java_frame) frames;
	struct string_table method_names;
	VECTOR(struct frame) first_compiled; /* a frame of each method, by its number */
	struct hash_map added_stacks;
	VECTOR(uint32_t) path; /* the frames of the stack in hand, innermost first */
};

static const struct symbol *symbol_of(const struct frame *frame)
{
	uint64_t image_vaddr;

	return image_offset_to_vaddr(frame->image, frame->offset, &image_vaddr)
		       ? image_find_symbol(frame->image, image_vaddr)
		       : NULL;
}

static bool has_methods(const struct profile *profile)
{
	for (size_t i = 0; i < image_set_count(profile->images); i++)
		if (image_java_form(image_set_at(profile->images, i)))
			return profile->info->producer == PRODUCER_SIMPLEPERF;
	return false;
}

static void find_compiled_methods(struct tidier *tidier)
{
	vector_for_each (frame, &tidier->table->frames) {
		const struct symbol *symbol =
			image_java_form(frame->image) == JAVA_JIT ? symbol_of(frame) : NULL;

		if (symbol && string_table_intern(&tidier->method_names, symbol->name) ==
				      tidier->first_compiled.count)
			vector_push(&tidier->first_compiled,
				    (struct frame){ frame->image, frame->offset, 0 });
	}
}

static struct java_frame judge_frame(struct tidier *tidier, uint32_t number)
{
	struct frame frame = tidier->table->frames.items[number];
	enum java_form form = image_java_form(frame.image);
	bool is_runtime = image_is_java_runtime(frame.image);
	const struct symbol *symbol = form || is_runtime ? symbol_of(&frame) : NULL;
	struct java_frame judged = { .is_interpreted = form == JAVA_INTERPRETED, .shown = number };
	uint32_t method;

	if (form == JAVA_INTERPRETED || form == JAVA_JIT)
		judged.role = ROLE_METHOD;
	else if (symbol && text_ends_with(symbol->name, "jni_trampoline"))
		judged.role = ROLE_JNI_TRAMPOLINE;
	else if (is_runtime)
		judged.role = ROLE_RUNTIME;
	if (judged.role != ROLE_METHOD || !symbol ||
	    !string_table_find(&tidier->method_names, symbol->name, &method))
		return judged;
	struct frame compiled = tidier->first_compiled.items[method];

	judged.method_plus_one = method + 1;
	compiled.flags = frame.flags;
	if (symbol_of(&compiled) != symbol)
		judged.shown = stack_table_intern_frame(tidier->table, compiled);
	return judged;
}

static const struct java_frame *frame_at(const struct tidier *tidier, size_t depth)
{
	return &tidier->frames.items[tidier->path.items[depth]];
}

static bool is_art(const struct java_frame *frame)
{
	return frame->role == ROLE_RUNTIME || frame->role == ROLE_JNI_TRAMPOLINE;
}

/* Whether the run of ART's frames from `inner` to `outer` calls a method, or is called by one. */
static bool touches_method(const struct tidier *tidier, size_t inner, size_t outer)
{
	return (inner && frame_at(tidier, inner - 1)->role == ROLE_METHOD) ||
	       (outer + 1 < tidier->path.count && frame_at(tidier, outer + 1)->role == ROLE_METHOD);
}

/* The sampled frame stays, and so do those that show where a stack was guessed or cut. */
static bool must_stay(const struct tidier *tidier, size_t depth, enum stack_end end)
{
	return !depth || (depth + 1 == tidier->path.count && end != STACK_COMPLETE) ||
	       (tidier->table->frames.items[tidier->path.items[depth]].flags & FRAME_GUESSED);
}

static uint32_t add_stack(struct tidier *tidier, uint32_t parent, uint32_t frame)
{
	struct hash_entry *entry = hash_map_get(&tidier->added_stacks, parent, frame);

	if (!entry->number) {
		entry->number = tidier->table->stacks.count;
		vector_push(&tidier->table->stacks, (struct stack){ parent, frame });
	}
	return entry->number;
}

/* The interpreter enters the compiled form of the method that it was running. That is no call. */
static bool continues(const struct java_frame *frame, const struct java_frame *caller)
{
	return caller && caller->is_interpreted && !frame->is_interpreted &&
	       frame->method_plus_one && frame->method_plus_one == caller->method_plus_one;
}

static uint32_t tidy_stack(struct tidier *tidier, uint32_t stack)
{
	const struct java_frame *last_shown = NULL;
	bool hides_run = false;

	tidier->path.count = 0;
	for (; !stack_is_root(stack); stack = tidier->table->stacks.items[stack].parent)
		vector_push(&tidier->path, tidier->table->stacks.items[stack].frame);
	enum stack_end end = stack;

	for (size_t depth = tidier->path.count; depth--;) {
		const struct java_frame *frame = frame_at(tidier, depth);
		const struct java_frame *caller =
			depth + 1 < tidier->path.count ? frame_at(tidier, depth + 1) : NULL;

		if (is_art(frame) && !(caller && is_art(caller))) {
			size_t inner = depth;

			while (inner && is_art(frame_at(tidier, inner - 1)))
				inner--;
			hides_run =
				!tidier->show_art_frames && touches_method(tidier, inner, depth);
		}
		if (is_art(frame) && hides_run && !must_stay(tidier, depth, end) &&
		    !(caller && caller->role == ROLE_JNI_TRAMPOLINE))
			continue;
		if (continues(frame, last_shown))
			stack = tidier->table->stacks.items[stack].parent;
		stack = add_stack(tidier, stack, frame->shown);
		last_shown = frame;
	}
	return stack;
}

void java_stacks_tidy(struct profile *profile, bool show_art_frames)
{
	struct tidier tidier = { .table = &profile->table, .show_art_frames = show_art_frames };
	size_t frame_count = profile->table.frames.count;

	if (!has_methods(profile))
		return;
	AUTO_FREE uint32_t *tidied = xcalloc(profile->table.stacks.count, sizeof(*tidied));

	find_compiled_methods(&tidier);
	for (uint32_t frame = 0; frame < frame_count; frame++)
		vector_push(&tidier.frames, judge_frame(&tidier, frame));
	vector_for_each (sample, &profile->samples) {
		if (!tidied[sample->stack])
			tidied[sample->stack] = tidy_stack(&tidier, sample->stack);
		sample->stack = tidied[sample->stack];
	}
	vector_release(&tidier.frames);
	string_table_release(&tidier.method_names);
	vector_release(&tidier.first_compiled);
	hash_map_release(&tidier.added_stacks);
	vector_release(&tidier.path);
}
