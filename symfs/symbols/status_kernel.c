/* Says where the names of the kernel or a module come from, or why there are none. */
#include "status.h"

static void explain_kernel_absence(struct image *image, const struct binary *binary)
{
	const char *remedy = "Give --kallsyms a copy of the device's /proc/kallsyms, or --vmlinux "
			     "its kernel. `perfrig record` as root carries the names itself.";

	if (image->kind == IMAGE_MODULE && binary->symtab)
		explain(image, IMAGE_MISSING,
			image_set_say(image->set, "%s does not say where the kernel put its code",
				      binary->symtab->path),
			"Give --kallsyms a copy of the device's /proc/kallsyms from the same boot.");
	else if (image->kind == IMAGE_MODULE)
		explain(image, IMAGE_MISSING,
			image_set_say(image->set, "no symbols were found for the module %s",
				      image->short_name),
			"Add its .ko file to the symfs, or give --kallsyms a copy of the device's "
			"/proc/kallsyms from the same boot.");
	else if (binary->symtab)
		explain(image, IMAGE_MISSING,
			image_set_say(
				image->set,
				"the recording does not say where %s was loaded, as happens under "
				"kernel.kptr_restrict",
				binary->symtab->path),
			"Record as root, with `sysctl kernel.kptr_restrict=1` or 0 on the device.");
	else if (binary->code)
		explain(image, IMAGE_MISSING,
			image_set_say(image->set, "%s is stripped", binary->code->path), remedy);
	else if (!image->set->kernel.anchor_addr)
		explain(image, IMAGE_MISSING,
			"the recording has neither the kernel's symbols nor its address, as happens "
			"under kernel.kptr_restrict",
			"Record as root, with `sysctl kernel.kptr_restrict=1` or 0 on the device.");
	else
		explain(image, IMAGE_MISSING,
			"the recording has no kernel symbols, and none were given", remedy);
}

static bool kallsyms_lists(const struct image *image)
{
	const struct kernel *kernel = &image->set->kernel;

	if (image->kind == IMAGE_KERNEL)
		return true;
	vector_for_each (entry, &kernel->kallsyms.entries)
		if (entry->module && strcmp(entry->module, image->short_name) == 0)
			return !kernel->kallsyms_slide;
	return false;
}

static bool module_is_placed(const struct elf_file *module)
{
	return module->module_certain_end > MODULE_BASE_VADDR;
}

void explain_kernel(struct image *image, const struct binary *binary)
{
	struct image_set *set = image->set;
	struct image_status *status = &image->status;
	const struct elf_file *file = binary->symtab;
	bool is_placed = file && (image->kind == IMAGE_KERNEL ? kernel_find_slide(set)
							      : module_is_placed(file));

	if (is_placed && binary->is_proven)
		return;
	if (image->own_names && !kernel_own_symbols(image)->ranges.count) {
		if (is_placed)
			explain_unproven(image, file->path);
		else if (strcmp(image->short_name, REPLACED_MODULE_NAME) == 0)
			explain(image, IMAGE_MISSING,
				"one module took another's address at about this time", NULL);
		else if (!explain_refusal(image, binary))
			explain(image, IMAGE_MISSING,
				image_set_say(set, "%s was unloaded before its names could be read",
					      image->short_name),
				"Add its .ko file to the symfs.");
		return;
	}
	status->has_symbols = true;
	if (image->own_names || image->record->symbols.ranges.count ||
	    image_set_record(set, KERNEL_PATH)->symbols.ranges.count) {
		/* The names are right, but a file that was meant to give lines is not in use. */
		if (!binary->files.count && explain_refusal(image, binary))
			status->verdict = IMAGE_PROVEN;
		return;
	}
	if (is_placed) {
		explain_unproven(image, file->path);
		return;
	}
	const struct image_status *kallsyms = kallsyms_source_status(set);

	if (kallsyms->has_symbols && kallsyms_lists(image)) {
		if (binary->files.count || !explain_refusal(image, binary))
			explain(image, kallsyms->verdict, kallsyms->reason, kallsyms->remedy);
		status->verdict = kallsyms->verdict;
		status->debug_path = status->debug_path ?: kallsyms->debug_path;
		return;
	}
	status->has_symbols = false;
	if (!binary->files.count && explain_refusal(image, binary))
		return;
	if (!kallsyms->has_symbols && kallsyms->reason)
		explain(image, kallsyms->verdict, kallsyms->reason, kallsyms->remedy);
	else
		explain_kernel_absence(image, binary);
}
