/* Asks the bpf system call for each program's functions, and names them as kallsyms does. */
#include "bpf_programs.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "btf_names.h"

#define MAX_FUNCTIONS 256 /* the kernel's own limit for one program */
#define MAX_BTF_SIZE (16 << 20)
#define UNLOAD_CHECK_NS (90 * NS_PER_MS)

/* As in linux/bpf.h and linux/perf_event.h, which vendors' toolchains lack. */
enum {
	PROGRAM_NEXT_ID = 11,
	PROGRAM_BY_ID = 13,
	OBJECT_INFO = 15,
	BTF_BY_ID = 19,
	KSYMBOL_BPF = 1,
};

struct program_info {
	uint8_t unused_0[40];
	uint64_t load_ns; /* on CLOCK_BOOTTIME */
	uint8_t unused_48[16];
	char name[16];
	uint8_t unused_80[24];
	uint32_t address_count, size_count;
	uint64_t addresses, sizes;
	uint32_t btf_id, function_size;
	uint64_t functions;
	uint32_t function_count;
	uint8_t unused_148[32];
	uint32_t tag_count;
	uint64_t tags;
};

struct program {
	struct program_info info;
	uint64_t addresses[MAX_FUNCTIONS];
	uint32_t sizes[MAX_FUNCTIONS];
	uint32_t functions[MAX_FUNCTIONS][2]; /* its first instruction, and its type */
	uint8_t tags[MAX_FUNCTIONS][8];
};

struct bpf_function {
	uint32_t program_id, size;
	uint64_t runtime_addr;
	char *name;
};

static int call_bpf(int command, void *attributes, size_t size)
{
#ifdef SYS_bpf
	return (int)syscall(SYS_bpf, command, attributes, size);
#else
	return -1;
#endif
}

/* 0 if there is none. */
static uint32_t id_after(uint32_t id)
{
	uint32_t ids[2] = { id, 0 };

	return call_bpf(PROGRAM_NEXT_ID, ids, sizeof(ids)) == 0 ? ids[1] : 0;
}

static bool read_info(int command, uint32_t id, void *info, size_t size)
{
	AUTO_CLOSE int fd = call_bpf(command, &id, sizeof(id));
	struct {
		uint32_t fd, size;
		uint64_t info;
	} request = { fd, size, (uintptr_t)info };

	return fd >= 0 && call_bpf(OBJECT_INFO, &request, sizeof(request)) == 0;
}

static void read_btf(uint32_t id, struct buffer *btf)
{
	struct {
		uint64_t data;
		uint32_t size, id;
	} info = { 0 };

	if (!id || !read_info(BTF_BY_ID, id, &info, sizeof(info)) || info.size > MAX_BTF_SIZE)
		return;
	info.data = (uintptr_t)buffer_extend(btf, info.size);
	if (!read_info(BTF_BY_ID, id, &info, sizeof(info)))
		buffer_truncate(btf, 0);
}

static bool read_program(uint32_t id, struct program *program)
{
	program->info = (struct program_info){
		.address_count = MAX_FUNCTIONS,
		.size_count = MAX_FUNCTIONS,
		.addresses = (uintptr_t)program->addresses,
		.sizes = (uintptr_t)program->sizes,
		.function_size = sizeof(*program->functions),
		.functions = (uintptr_t)program->functions,
		.function_count = MAX_FUNCTIONS,
		.tag_count = MAX_FUNCTIONS,
		.tags = (uintptr_t)program->tags,
	};
	return read_info(PROGRAM_BY_ID, id, &program->info, sizeof(program->info));
}

static char *function_name(const struct program *program, size_t index, struct bytes btf)
{
	const struct program_info *info = &program->info;
	const char *name = index < info->function_count
				   ? btf_type_name(btf, program->functions[index][1])
				   : NULL;
	struct build_id tag = { .size = sizeof(*program->tags) };

	memcpy(tag.bytes, program->tags[index], tag.size);
	name = name ?: (info->address_count > 1 ? "F" : info->name);
	return xasprintf("bpf_prog_%s%s%.256s", build_id_format(&tag).hex, *name ? "_" : "", name);
}

static void put_function(struct records *records, const struct bpf_function *function,
			 uint16_t flags, uint64_t time_ns)
{
	struct field_writer out = fields_native(&records->timed);
	size_t start = put_record_start(out, RECORD_KSYMBOL, 0);

	put_u64(out, function->runtime_addr);
	put_u32(out, function->size);
	put_u16(out, KSYMBOL_BPF);
	put_u16(out, flags);
	put_padded_string(out, function->name);
	records_end(records, start, &(struct origin){ .pid = EVENT_NO_ID, .time_ns = time_ns });
}

static void add_program(struct bpf_programs *programs, struct records *records, uint32_t id)
{
	AUTO_FREE struct program *program = xcalloc(1, sizeof(*program));
	AUTO_BUFFER btf = { 0 };

	if (!read_program(id, program))
		return;
	uint64_t loaded_ns = program->info.load_ns - (clock_ns(CLOCK_BOOTTIME) - monotonic_ns());

	read_btf(program->info.btf_id, &btf);
	/* One that is interpreted has no size, and kptr_restrict hides the addresses. */
	for (size_t i = 0; i < MAX_FUNCTIONS && program->addresses[i] && program->sizes[i]; i++) {
		vector_push(&programs->functions,
			    (struct bpf_function){ id, program->sizes[i], program->addresses[i],
						   function_name(program, i, buffer_bytes(&btf)) });
		put_function(records, vector_last(&programs->functions), 0,
			     programs->looked_ns ? MAX(loaded_ns, programs->looked_ns) : 0);
	}
}

static void drop_unloaded(struct bpf_programs *programs, struct records *records)
{
	size_t kept = 0;

	vector_for_each (function, &programs->functions) {
		if (id_after(function->program_id - 1) == function->program_id) {
			programs->functions.items[kept++] = *function;
			continue;
		}
		put_function(records, function, KSYMBOL_REMOVED, monotonic_ns());
		free(function->name);
	}
	programs->functions.count = kept;
}

void bpf_programs_look(struct bpf_programs *programs, struct records *records)
{
	uint64_t now_ns = monotonic_ns();

	/* For anyone else, Android's seccomp filter may end the caller. */
	if (geteuid() != 0)
		return;
	if (now_ns - programs->checked_ns >= UNLOAD_CHECK_NS) {
		programs->checked_ns = now_ns;
		drop_unloaded(programs, records);
	}
	/* Ids only grow. */
	for (uint32_t id; (id = id_after(programs->last_id)); programs->last_id = id)
		add_program(programs, records, id);
	programs->looked_ns = now_ns;
}

void bpf_programs_release(struct bpf_programs *programs)
{
	vector_for_each (function, &programs->functions)
		free(function->name);
	vector_release(&programs->functions);
}
