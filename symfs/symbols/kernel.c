/* Names in the kernel and its modules: from their ELF files, the recording, or kallsyms. */
#include "base/file.h"
#include "private.h"
#include "symbol_text.h"

struct error *kernel_check_sources(struct image_set *set)
{
	const struct image_sources *sources = &set->sources;
	AUTO_MAPPING readable = { 0 };

	if (sources->kallsyms)
		TRY(symbol_text_read(sources->kallsyms, &set->kernel.given_kallsyms));
	if (!sources->vmlinux)
		return NULL;
	TRY(file_map(sources->vmlinux, &readable));
	AUTO(elf_file) *file = elf_file_open(sources->vmlinux);

	if (file)
		return NULL;
	return error_advise(error_new("%s is not an ELF file", sources->vmlinux),
			    "Give the vmlinux at the top of the kernel's build tree, not a zImage, "
			    "Image or vmlinuz.");
}

static struct range_table *recorded_symbols(struct image_set *set)
{
	return &image_set_record(set, KERNEL_PATH)->symbols;
}

static struct elf_names *binary_names(struct binary *binary)
{
	if (!binary->has_names)
		elf_names_read(&binary->names, binary->symtab);
	binary->has_names = true;
	return &binary->names;
}

static bool slide_from_recorded_symbols(struct image_set *set, struct binary *binary)
{
	const struct range_table *recorded = recorded_symbols(set);
	const struct range *lowest = NULL;
	uint64_t image_vaddr;

	vector_for_each (range, &recorded->ranges) {
		if ((!lowest || range->start < lowest->start) &&
		    elf_names_find(binary_names(binary), range->symbol->name, &image_vaddr)) {
			lowest = range;
			set->kernel.slide = range->start - image_vaddr;
		}
	}
	return lowest != NULL;
}

static bool can_move(struct binary *binary)
{
	if (binary->symtab->header.e_type == ET_DYN)
		return true;
	elf_symbols_name_all(binary_symbols(binary));
	vector_for_each (function, &binary_symbols(binary)->functions)
		if (strstr(function->name, "kaslr"))
			return true;
	return false;
}

bool kernel_find_slide(struct image_set *set)
{
	struct kernel *kernel = &set->kernel;
	struct binary *binary = image_binary(kernel->image);
	uint64_t image_vaddr;

	if (!binary->symtab)
		return false;
	if (kernel->tried_slide)
		return kernel->knows_slide;
	kernel->tried_slide = kernel->knows_slide = true;
	if (kernel->anchor_addr &&
	    elf_file_find_name(binary->symtab, kernel->anchor_name, &image_vaddr))
		kernel->slide = kernel->anchor_addr - image_vaddr;
	else if (!slide_from_recorded_symbols(set, binary))
		kernel->knows_slide = !can_move(binary);
	return kernel->knows_slide;
}

/* The one copy of a symbol, moved by `shift`, whichever table it came from. */
static const struct symbol *shown_symbol(struct image_set *set, const struct symbol *symbol,
					 uint64_t shift)
{
	struct symbol moved = { symbol->image_vaddr + shift, symbol->size, symbol->name };
	struct hash_entry *entry = hash_map_get(&set->kernel.shown, moved.image_vaddr,
						hash_bytes(moved.name, strlen(moved.name)));

	if (!entry->pointer)
		entry->pointer = arena_memdup(&set->storage, &moved, sizeof(moved));
	return entry->pointer;
}

static const struct symbol *from_kallsyms(struct image *image, uint64_t runtime_addr)
{
	struct kernel *kernel = &image->set->kernel;

	kallsyms_source_status(image->set);
	const struct kallsyms_entry *entry =
		kallsyms_find(&kernel->kallsyms, runtime_addr - kernel->kallsyms_slide);

	/* Modules land somewhere else in each boot, and each time that they are loaded. */
	if (!entry || (entry->module && kernel->kallsyms_slide))
		return NULL;
	if (image->kind == IMAGE_MODULE && entry->module &&
	    (strcmp(entry->module, image->short_name) != 0 ||
	     entry->symbol.image_vaddr < image->module_base))
		return NULL;
	return shown_symbol(image->set, &entry->symbol, kernel->kallsyms_slide);
}

struct range_table *kernel_own_symbols(struct image *image)
{
	struct path_record *record = image->own_names;
	struct kallsyms kallsyms = { 0 };

	if (record->contents.size) {
		kallsyms_parse(&kallsyms, &record->contents);
		vector_for_each (entry, &kallsyms.entries)
			if (entry->symbol.size)
				range_table_add(&record->symbols, entry->symbol, 0);
		kallsyms_release(&kallsyms);
	}
	return &record->symbols;
}

/* The symbol's address is a runtime address. */
static const struct symbol *find_at_runtime(struct image *image, uint64_t runtime_addr)
{
	struct image_set *set = image->set;

	if (image->own_names)
		return range_table_symbol(kernel_own_symbols(image), runtime_addr);
	const struct symbol *recorded =
		range_table_symbol(recorded_symbols(set), runtime_addr)
			?: range_table_symbol(&image->record->symbols, runtime_addr);

	return recorded ? shown_symbol(set, recorded, 0) : from_kallsyms(image, runtime_addr);
}

/* By the file's layout alone. perfrig's mapping starts at .text, and perf's at the module's base.
 */
static bool place_by_layout(const struct image *image, const struct elf_file *file,
			    uint64_t in_mapping, uint64_t *image_vaddr)
{
	*image_vaddr = MODULE_BASE_VADDR + in_mapping;
	if (image->set->info->producer != PRODUCER_PERFRIG)
		return *image_vaddr < file->module_certain_end;
	vector_for_each (section, &file->sections) {
		if (strcmp(section->name, ".text") == 0) {
			*image_vaddr = section->header.sh_addr + in_mapping;
			return in_mapping < section->header.sh_size ||
			       *image_vaddr < file->module_certain_end;
		}
	}
	return false;
}

/* Gives the runtime address itself where no file says better. */
static uint64_t module_offset_to_vaddr(struct image *image, uint64_t runtime_addr)
{
	struct binary *binary = image_binary(image);
	struct path_record *record = image->record;
	uint64_t in_mapping = runtime_addr - image->module_base, image_vaddr, start;

	if (!binary->symtab) {
		image_vaddr = in_mapping - record->min_vaddr_offset + record->min_vaddr;
		return record->has_min_vaddr_offset &&
				       range_table_symbol(&record->symbols, image_vaddr)
			       ? image_vaddr
			       : runtime_addr;
	}
	bool is_placed = place_by_layout(image, binary->symtab, in_mapping, &image_vaddr);
	const struct symbol *running = find_at_runtime(image, runtime_addr);

	if (!running)
		return is_placed ? image_vaddr : runtime_addr;
	/* The running kernel's symbol says where the function's section went. */
	uint64_t in_function = runtime_addr - running->image_vaddr;

	if (elf_names_find(binary_names(binary), running->name, &start))
		image_vaddr = start + in_function;
	else if (!is_placed || !binary->is_proven)
		return runtime_addr;
	const struct symbol *linked = elf_symbols_find(binary_symbols(binary), image_vaddr);

	return linked && linked->image_vaddr == image_vaddr - in_function ? image_vaddr
									  : runtime_addr;
}

uint64_t kernel_offset_to_vaddr(struct image *image, uint64_t runtime_addr)
{
	if (image->kind == IMAGE_MODULE)
		return module_offset_to_vaddr(image, runtime_addr);
	return kernel_find_slide(image->set) ? runtime_addr - image->set->kernel.slide
					     : runtime_addr;
}

/* The running kernel knows no sizes: its functions reach over whatever follows them. */
static bool ends_before(struct binary *binary, const struct symbol *running, uint64_t runtime_addr)
{
	uint64_t start;

	if (!binary->symtab || !binary->is_proven ||
	    !elf_names_find(binary_names(binary), running->name, &start))
		return false;
	const struct symbol *linked = elf_symbols_find(binary_symbols(binary), start);

	return linked && linked->size &&
	       runtime_addr - running->image_vaddr >= linked->size - (start - linked->image_vaddr);
}

const struct symbol *kernel_find_symbol(struct image *image, uint64_t image_vaddr)
{
	struct image_set *set = image->set;
	struct binary *binary = image_binary(image);
	bool is_module = image->kind == IMAGE_MODULE;
	bool is_placed = is_module || kernel_find_slide(set);
	uint64_t slide = is_placed && !is_module ? set->kernel.slide : 0;
	const struct symbol *symbol = NULL;

	/* The recording's own names outrank a vmlinux that nothing proves. */
	if (is_placed && (is_module || binary->is_proven ||
			  !range_table_symbol(recorded_symbols(set), image_vaddr + slide)))
		symbol = elf_symbols_find(binary_symbols(binary), image_vaddr);
	if (symbol)
		return symbol;
	symbol = find_at_runtime(image, image_vaddr + slide);
	if (!symbol || ends_before(binary, symbol, image_vaddr + slide))
		return NULL;
	return shown_symbol(set, symbol, -slide);
}

void kernel_release(struct kernel *kernel)
{
	hash_map_release(&kernel->shown);
	buffer_release(&kernel->given_kallsyms);
	kallsyms_release(&kernel->kallsyms);
}
