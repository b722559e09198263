/*
 * Writes a recording with samples at known instructions: sample_at MACHINE < script
 * Each line of the script is one of these, with addresses in hexadecimal as the file has them:
 *   file PATH: what follows is in this file, which ran as /PATH
 *   kernel PATH: in this vmlinux, which ran KERNEL_SLIDE above its addresses
 *   module PATH: in this module, counted from the start of its code
 *   ADDRESS [COUNT [PERIOD [EVENT]]]: samples of event 0 (cycles) or 1 (cpu-clock)
 */
#include <stdio.h>

#include "base/text.h"
#include "perfdata/write/event_writer.h"
#include "symfs/elf/elf_symbols.h"

#define KERNEL_SLIDE 0x200000
#define FILE_SPACING 0x10000000
#define MODULE_START UINT64_C(0xffffffffc0000000)

static struct recording_info info;
static struct note_writer writer;
static struct event event = { .pid = 1, .tid = 1 };
static uint64_t slide, file_count;

static void put_mapping(const struct elf_file *file, const char *path, uint64_t start,
			uint64_t size, uint64_t file_offset)
{
	event.kind = EVENT_IDENTITY;
	event.identity = (struct identity_event){ .path = path, .identity = file->identity };
	if (text_starts_with(path, "[kernel"))
		event.identity.path = "[kernel.kallsyms]";
	event_writer_put(&writer, &info, &event);
	event.kind = EVENT_MMAP;
	event.mmap = (struct mmap_event){ start, size, file_offset, path, .is_executable = true };
	event_writer_put(&writer, &info, &event);
}

static void put_file(const char *kind, const char *path)
{
	AUTO(elf_file) *file = elf_file_open(path);
	AUTO_FREE char *device_path = xasprintf("/%s", path);
	uint64_t text_vaddr;

	if (!file)
		abort();
	event.mode = strcmp(kind, "file") == 0 ? CPU_MODE_USER : CPU_MODE_KERNEL;
	if (strcmp(kind, "module") == 0) {
		slide = MODULE_START;
		put_mapping(file, device_path, slide, file->bytes.size, 0);
	} else if (strcmp(kind, "kernel") == 0 && elf_file_find_name(file, "_text", &text_vaddr)) {
		slide = KERNEL_SLIDE;
		put_mapping(file, "[kernel.kallsyms]_text", text_vaddr + slide, file->bytes.size,
			    text_vaddr + slide);
	} else {
		slide = ++file_count * FILE_SPACING;
		for (size_t i = 0; i < file->identity.segment_count; i++) {
			const struct elf_segment *segment = &file->identity.segments[i];

			if (segment->flags & PF_X)
				put_mapping(file, device_path, segment->image_vaddr + slide,
					    segment->file_size, segment->file_offset);
		}
	}
}

static void put_samples(char *line)
{
	uint64_t address = strtoull(line, &line, 16), count = strtoull(line, &line, 10) ?: 1;
	uint64_t period = strtoull(line, &line, 10) ?: 1000;

	event.kind = EVENT_SAMPLE;
	event.source = strtoul(line, &line, 10);
	event.sample = (struct sample_event){ .runtime_addr = address + slide, .period = period };
	while (count--) {
		event.time_ns++;
		event_writer_put(&writer, &info, &event);
	}
}

int main(int argc, char **argv)
{
	static struct buffer records;
	char line[4096];

	if (argc != 2)
		return 2;
	info.producer_version = info.command_line = info.hostname = info.os_release = info.device =
		info.cpu_description = info.boot_id = "";
	info.machine = argv[1];
	vector_push(&info.sources, (struct event_source){ .name = "cycles",
							  .attr = { .type = PERF_TYPE_HARDWARE } });
	vector_push(&info.sources, (struct event_source){ .name = "cpu-clock",
							  .attr = { .type = PERF_TYPE_SOFTWARE } });
	writer.records = fields_native(&records);
	event_writer_start(&writer, &info);
	while (fgets(line, sizeof(line), stdin)) {
		char *rest = line, *text = strsep(&rest, "\n");

		if (text_starts_with(text, "file ") || text_starts_with(text, "kernel ") ||
		    text_starts_with(text, "module ")) {
			const char *kind = strsep(&text, " ");

			put_file(kind, text);
		} else {
			put_samples(text);
		}
	}
	note_writer_end_round(&writer);
	return fwrite(records.data, records.size, 1, stdout) != 1 || fflush(stdout) != 0;
}
