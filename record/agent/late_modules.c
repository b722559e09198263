/*
 * perf events say nothing of modules, so the agent watches for them. A module may take the address
 * of one that was unloaded, so each one's part of kallsyms is carried under a path of its own.
 */
#include "late_modules.h"

#include "base/clock.h"
#include "base/text.h"

#define LINES_PER_CLOCK_CHECK 256

enum naming {
	NAMES_UNWANTED,
	NAMES_WANTED,
	NAMES_BEING_READ,
	NAMES_NOTED,
};

struct late_module {
	struct kernel_module module;
	enum naming naming;
	struct buffer lines;
};

static bool is_among(const struct kernel_module *module, const module_list *modules)
{
	vector_for_each (other, modules)
		if (other->text_addr == module->text_addr &&
		    strcmp(other->name, module->name) == 0 &&
		    memcmp(&other->build_id, &module->build_id, sizeof(module->build_id)) == 0)
			return true;
	return false;
}

/* Marks the module if it has gone, and adds it to `gone` or to `kept`. */
static void check_module(struct kernel_module *module, const module_list *loaded, module_list *kept,
			 module_list *gone)
{
	if (module->was_unloaded)
		return;
	module->was_unloaded = !is_among(module, loaded);
	vector_push(module->was_unloaded ? gone : kept, *module);
}

static void put_module(const struct late_modules *late, struct records *records,
		       const struct kernel_module *module, const module_list *gone)
{
	uint64_t time_ns = late->looked_ns;

	/* Since the last look, its addresses have meant both modules, and nothing tells when. */
	vector_for_each (old, gone) {
		if (old->text_addr >= module->end_addr || module->text_addr >= old->end_addr)
			continue;
		kernel_module_put(records,
				  &(struct kernel_module){ REPLACED_MODULE_NAME, module->text_addr,
							   module->end_addr, .plt_addr = 0 },
				  late->looked_ns);
		time_ns = monotonic_ns();
	}
	kernel_module_put(records, module, time_ns);
}

static void compare_modules(struct late_modules *late, struct records *records)
{
	AUTO_FREE module_list loaded = { 0 };
	AUTO_FREE module_list kept = { 0 };
	AUTO_FREE module_list gone = { 0 };
	AUTO_ARENA names = { 0 };

	kernel_modules_read(&loaded, &names);
	vector_for_each (module, &late->maps->modules)
		check_module(module, &loaded, &kept, &gone);
	vector_for_each (known, &late->list)
		check_module(&known->module, &loaded, &kept, &gone);
	vector_for_each (module, &loaded) {
		if (is_among(module, &kept))
			continue;
		module->name = arena_strdup(&late->names, module->name);
		vector_push(&late->list, (struct late_module){ .module = *module });
		put_module(late, records, module, &gone);
	}
}

void late_modules_look(struct late_modules *late, struct records *records)
{
	/* Each load and unload is a uevent. Their count is far cheaper to read than the modules. */
	AUTO_FREE char *text = proc_read_line("/sys/kernel/uevent_seqnum");
	uint64_t event_count = strtoull(text, NULL, 10), now_ns = monotonic_ns();

	if (!late->looked_ns)
		late->looked_ns = now_ns;
	if (event_count != late->event_count)
		compare_modules(late, records);
	late->event_count = event_count;
	late->looked_ns = now_ns;
}

bool late_modules_hit(struct late_modules *late, uint64_t runtime_addr)
{
	vector_for_each (known, &late->list) {
		if (known->module.was_unloaded || runtime_addr < known->module.text_addr ||
		    runtime_addr >= known->module.end_addr)
			continue;
		known->naming = MAX(known->naming, NAMES_WANTED);
		return true;
	}
	return false;
}

/* Returns whether any is wanted. */
static bool start_reading(struct late_modules *late)
{
	bool is_wanted = false;

	vector_for_each (known, &late->list) {
		if (known->naming == NAMES_WANTED) {
			known->naming = NAMES_BEING_READ;
			is_wanted = true;
		}
	}
	return is_wanted && line_reader_open(&late->kallsyms, "/proc/kallsyms");
}

static void take_line(struct late_modules *late, const char *line)
{
	const char *tab = strchr(line, '\t');

	if (!tab)
		return;
	vector_for_each (known, &late->list)
		if (known->naming == NAMES_BEING_READ && !known->module.was_unloaded &&
		    strcmp(tab + 1, known->module.name) == 0)
			buffer_printf(&known->lines, "%s\n", line);
}

static void note_names(struct late_module *known, struct note_writer *notes)
{
	const struct kernel_module *module = &known->module;
	AUTO_FREE char *path = xasprintf(MODULE_SYMBOLS_PATH_FORMAT, module->name,
					 module->text_addr, build_id_format(&module->build_id).hex);

	/* kallsyms lists neither the stubs nor the end, so its last function would cover them. */
	if (module->plt_addr)
		buffer_printf(&known->lines, "%" PRIx64 " t .plt\t%s\n", module->plt_addr,
			      module->name);
	buffer_printf(&known->lines, "%" PRIx64 " d .end\t%s\n", module->end_addr, module->name);
	for (struct cursor rest = cursor_over(buffer_bytes(&known->lines), false); rest.left;)
		note_contents(notes, &(struct contents_event){
					     .path = path,
					     .contents = cursor_bytes(
						     &rest, MIN(rest.left, NOTE_MAX_DATA_SIZE)) });
}

bool late_modules_work(struct late_modules *late, struct note_writer *notes, uint64_t deadline_ns)
{
	size_t count = 0;

	while (late->kallsyms.file || start_reading(late)) {
		for (const char *line; (line = line_reader_next(&late->kallsyms));) {
			take_line(late, line);
			if (++count % LINES_PER_CLOCK_CHECK == 0 && monotonic_ns() >= deadline_ns)
				return true;
		}
		line_reader_release(&late->kallsyms);
		late->kallsyms = (struct line_reader){ 0 };
		vector_for_each (known, &late->list) {
			if (known->naming != NAMES_BEING_READ)
				continue;
			/* Of one that went meanwhile, some lines may be missing, or another's. */
			if (known->lines.size && !known->module.was_unloaded)
				note_names(known, notes);
			known->naming = NAMES_NOTED;
			buffer_release(&known->lines);
		}
	}
	return false;
}

void late_modules_release(struct late_modules *late)
{
	vector_for_each (known, &late->list)
		buffer_release(&known->lines);
	vector_release(&late->list);
	arena_release(&late->names);
	line_reader_release(&late->kallsyms);
}
