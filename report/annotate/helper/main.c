/* perfrig-annotate: turns bytes into instructions with libopcodes, and opens no file. */
#define PACKAGE "perfrig" /* Upstream's bfd.h insists on it. */
#include <dis-asm.h>
#include <errno.h>

#include "../protocol.h"
#include "arch/descriptor.h"
#include "base/error.h"
#include "base/text.h"
#include "inline_data.h"

struct decoder {
	struct disassemble_info info;
	disassembler_ftype decode;
	uint64_t address_mask;
	struct buffer text;
	bool finds_data;
};

static PRINTF_LIKE(2, 3) int take_text(void *text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(text, format, arguments);
	va_end(arguments);
	return 0;
}

static PRINTF_LIKE(3, 4) int take_styled_text(void *text, enum disassembler_style style UNUSED,
					      const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(text, format, arguments);
	va_end(arguments);
	return 0;
}

static void take_address(bfd_vma address, struct disassemble_info *info)
{
	struct decoder *decoder = info->application_data;

	buffer_printf(&decoder->text, ADDRESS_MARK "%" PRIx64 ADDRESS_MARK,
		      (uint64_t)address & decoder->address_mask);
}

/* Gives the size of what is at `offset`, and leaves its text, which is empty for data. */
static size_t decode_one(struct decoder *decoder, const struct code_run *run, size_t offset)
{
	size_t left = run->bytes.size - offset, size = 1;
	int decoded = 0;

	buffer_truncate(&decoder->text, 0);
	if (!run->is_data[offset])
		decoded = decoder->decode(run->image_vaddr + offset, &decoder->info);
	if (decoded > 0 && (size_t)decoded <= left && !memchr(run->is_data + offset, true, decoded))
		return decoded;
	buffer_truncate(&decoder->text, 0);
	while (size < left && run->is_data[offset + size] == run->is_data[offset])
		size++;
	return size;
}

static void decode_run(struct decoder *decoder, uint64_t image_vaddr, struct buffer *bytes,
		       bool is_thumb)
{
	AUTO_FREE bool *is_data = xcalloc(bytes->size + 1, sizeof(*is_data));
	struct code_run run = { image_vaddr, buffer_bytes(bytes), is_data };

	decoder->info.buffer = (bfd_byte *)bytes->data;
	decoder->info.buffer_vma = image_vaddr;
	decoder->info.buffer_length = bytes->size;
	if (decoder->info.arch == bfd_arch_arm)
		decoder->info.disassembler_options = is_thumb ? "force-thumb" : "no-force-thumb";
	/* A literal can lie before its load, so the data is found in a pass of its own. */
	for (size_t offset = 0; decoder->finds_data && offset < bytes->size;) {
		offset += decode_one(decoder, &run, offset);
		inline_data_mark(&run, buffer_string(&decoder->text), offset);
	}
	for (size_t offset = 0, size; offset < bytes->size; offset += size) {
		size = decode_one(decoder, &run, offset);
		printf("%" PRIx64 " %zx %s\n", image_vaddr + offset, size,
		       buffer_string(&decoder->text));
	}
}

static struct error *answer(struct decoder *decoder, char *request)
{
	const char *kind = strsep(&request, " "), *address = strsep(&request, " ");
	AUTO_BUFFER bytes = { 0 };
	uint64_t image_vaddr, byte;

	if (!request || !text_to_u64(address, 16, &image_vaddr))
		return error_new("a request has no address or no bytes");
	for (; *request && *request != '\n'; request += 2) {
		if (!request[1] || !text_to_u64((char[]){ request[0], request[1], 0 }, 16, &byte))
			return error_new("a request's bytes are not hexadecimal");
		*(uint8_t *)buffer_extend(&bytes, 1) = byte;
	}
	decode_run(decoder, image_vaddr, &bytes, strcmp(kind, "thumb") == 0);
	return NULL;
}

static struct error *start_decoder(struct decoder *decoder, char **words)
{
	const struct architecture *architecture = architecture_of(arch_from_name(words[0]));
	bool is_big_endian = strcmp(words[1], "big") == 0;
	struct disassemble_info *info = &decoder->info;
	const bfd_arch_info_type *machine =
		architecture->bfd_name ? bfd_scan_arch(architecture->bfd_name) : NULL;

	decoder->decode =
		machine ? disassembler(machine->arch, is_big_endian, machine->mach, NULL) : NULL;
	if (!decoder->decode)
		return error_new("this libopcodes cannot disassemble %s code", words[0]);
	decoder->address_mask = UINT64_MAX >> (64 - 8 * architecture->word_size);
	decoder->finds_data = strcmp(words[3], "find-data") == 0;
	init_disassemble_info(info, &decoder->text, take_text, take_styled_text);
	info->application_data = decoder;
	info->print_address_func = take_address;
	info->arch = machine->arch;
	info->mach = machine->mach;
	info->endian = info->endian_code = is_big_endian ? BFD_ENDIAN_BIG : BFD_ENDIAN_LITTLE;
	if (machine->arch == bfd_arch_i386)
		info->disassembler_options = words[2];
	disassemble_init_for_target(info);
	return NULL;
}

static struct error *serve(int argc, char **argv)
{
	static struct decoder decoder;
	AUTO_FREE char *request = NULL;
	size_t capacity = 0;

	if (argc != 6 || strcmp(argv[1], ANNOTATE_PROTOCOL) != 0)
		return error_new("perfrig-annotate serves only the perfrig that it was built with");
	TRY(start_decoder(&decoder, argv + 2));
	while (getline(&request, &capacity, stdin) > 0)
		TRY(answer(&decoder, request));
	if (ferror(stdin) || fflush(stdout) != 0 || ferror(stdout))
		return error_system(errno, "cannot pass on the instructions");
	return NULL;
}

int main(int argc, char **argv)
{
	AUTO(error) *error = serve(argc, argv);

	if (error)
		fprintf(stderr, "%s\n", error->message);
	return error != NULL;
}
