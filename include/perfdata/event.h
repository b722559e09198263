/*
 * One decoded record. An event borrows the reader's bytes: whatever it points to holds only until
 * the next event is read. Numbers are in the host's byte order, whatever the file's was.
 */
#pragma once

#include "base/build_id.h"
#include "base/cursor.h"
#include "perfdata/wire/elf_identity.h"

#define EVENT_NO_ID UINT32_MAX /* for a pid, tid or cpu that was not recorded */

/* Ends a sample's chain where the kernel put off its user part, and that part never came. */
#define CHAIN_USER_DEFERRED ((uint64_t)-640)

/* Records are not always aligned. */
typedef uint64_t unaligned_u64 __attribute__((aligned(1), may_alias));

/* The values of PERF_RECORD_MISC_CPUMODE_MASK. */
enum cpu_mode {
	CPU_MODE_UNKNOWN,
	CPU_MODE_KERNEL,
	CPU_MODE_USER,
	CPU_MODE_HYPERVISOR,
	CPU_MODE_GUEST_KERNEL,
	CPU_MODE_GUEST_USER,
};

struct user_registers {
	uint64_t abi; /* PERF_SAMPLE_REGS_ABI_*; NONE where the sample has none */
	uint64_t
		mask; /* perf's register numbers; `values` has one for each set bit, lowest first */
	const unaligned_u64 *values;
};

/* A group read gives one of these for each member, with that member's counter delta as period. */
struct sample_event {
	uint64_t runtime_addr;
	uint64_t period;
	uint32_t chain_length;
	const unaligned_u64 *chain; /* leaf first, with the PERF_CONTEXT_* marks left in */
	struct user_registers registers;
	struct bytes
		stack;	  /* the valid part of the copy, from the stack pointer up; device order */
	struct bytes raw; /* a tracepoint's fields; device order */
	bool is_off_cpu;  /* The thread stopped running here, for `period` nanoseconds. */
};

/* Tells apart two files that had one path. All zeros where it was not recorded. */
struct file_key {
	uint32_t major, minor;
	uint64_t inode;
};

/* The agent maps this over addresses whose real mappings may have gone unrecorded. */
#define MMAP_PATH_IN_DOUBT "[in doubt]"

struct mmap_event {
	uint64_t runtime_addr, size, file_offset;
	const char *path;
	bool is_executable;
	struct build_id build_id;
	struct file_key file;
	uint64_t inode_generation; /* differs where a new file was given an old one's inode; or 0 */
};

/*
 * Kernels between 3.12 and 3.15, and vendors' 3.10 kernels, write MMAP2 without the protection and
 * the flags. `rest` follows the inode: no protection starts with a character, as a path does.
 */
static inline bool mmap2_is_short(struct cursor rest)
{
	return cursor_u8(&rest) >= ' ';
}

struct comm_event {
	const char *name;
	bool is_exec;
};

/* For EVENT_FORK and EVENT_EXIT. The event's own pid and tid are the child's. */
struct task_event {
	uint32_t parent_pid, parent_tid;
	bool is_synthesized; /* The task was already running, and its own mappings follow. */
};

struct switch_event {
	bool is_out, is_preempted;
};

/* Which file had this path: from a build-id table, or from the agent's own look at it. */
struct identity_event {
	const char *path;
	struct file_key file;
	struct elf_identity identity; /* Members that were not recorded are zero. */
	/* For a file in a container or chroot, its path as the agent sees it; else "" or NULL. */
	const char *outer_path;
};

struct recorded_symbol {
	uint64_t address, size;
	const char *name;
};

/*
 * Names that the recording itself carries. They add to earlier ones for the same path.
 * For the kernel (path "[kernel.kallsyms]", modules included) addresses are runtime addresses.
 */
struct symbols_event {
	const char *path;
	const struct recorded_symbol *symbols;
	size_t count;
	bool is_kernel;
	/* simpleperf's one pair of matching positions, where it recorded them. */
	bool has_min_vaddr, has_min_vaddr_offset;
	uint64_t min_vaddr, min_vaddr_offset;
};

/* When a part of a JIT's map was written, on the samples' clock. All zeros where it is unknown. */
struct writing_times {
	uint64_t after_ns, by_ns;
};

/* Where a recording keeps the kallsyms of a module that loaded: by name, address and build-id. */
#define MODULE_SYMBOLS_PATH_FORMAT "%s/%" PRIx64 "/%s"
/* Mapped while it is unknown which of two modules had the addresses. */
#define REPLACED_MODULE_NAME "[replaced module]"

/* A file that the recording carries, or its next part: "[vdso]", "/proc/kallsyms", a JIT's map. */
struct contents_event {
	const char *path;
	struct build_id build_id;
	struct bytes contents;
	struct writing_times written;
};

/* Code that the kernel made or dropped while it ran, such as a BPF program. */
struct ksymbol_event {
	uint64_t runtime_addr, size;
	const char *name;
	bool is_removed;
};

enum marker_phase {
	MARKER_INSTANT,
	MARKER_BEGIN,
	MARKER_END,
};

struct marker_event {
	enum marker_phase phase;
	const char *name;
	const char *comm; /* the sender's, or "" */
};

/* Recordings store these values. A reader passes over the kinds that it does not know. */
enum gauge_kind {
	GAUGE_FREQUENCY,   /* of the event's CPU, in kHz */
	GAUGE_TEMPERATURE, /* of a thermal zone, in thousandths of a degree Celsius */
	GAUGE_MEMORY,	   /* that the event's process has resident, in bytes */
	GAUGE_KIND_COUNT,
};

/* One reading of the device's state. Its CPU is 0 unless it is about one. */
struct gauge_event {
	uint8_t kind;
	int64_t value;
	/* The highest frequency allowed now, or the temperature at which throttling starts; or 0.
	 */
	int64_t limit;
	const char *name; /* a zone's, or "" */
};

/* What /proc showed of a thread that was asleep. Parts that it did not show are 0 or empty. */
struct blocked_event {
	uint64_t stack_pointer, runtime_addr; /* in the program */
	struct bytes stack;		      /* from the stack pointer up; device order */
	/* Innermost first. Each address is an offset in its function. */
	const struct recorded_symbol *kernel_frames;
	size_t kernel_frame_count;
	uint32_t
		holder_tid; /* In a deadlock, the thread that has the mutex which this one wants. */
};

/* What `record --off-cpu` calls the context-switches event that it adds. */
#define OFF_CPU_EVENT_NAME "off-cpu"

/* A note of a kind that a later perfrig added. It is kept so that `merge` can pass it on. */
struct unknown_note {
	uint16_t kind;
	struct bytes body;
};

/* The order means nothing: event_timing says how each kind is placed in a recording. */
enum event_kind {
	EVENT_SAMPLE,
	EVENT_MMAP,
	EVENT_COMM,
	EVENT_FORK,
	EVENT_EXIT,
	EVENT_SWITCH,
	EVENT_KSYMBOL,
	EVENT_LOST, /* Records of this CPU are missing, since its last one before this time. */
	EVENT_IDENTITY,
	EVENT_SYMBOLS,
	EVENT_CONTENTS,
	EVENT_MARKER,
	EVENT_WAKEUP, /* The event's tid is the thread that was woken. */
	EVENT_PRIORITY,
	EVENT_SPAN, /* The recording still ran at this time. */
	EVENT_GAUGE,
	EVENT_BLOCKED,
	EVENT_UNKNOWN_NOTE, /* New kinds go above this one. */
};

#define EVENT_KIND_COUNT (EVENT_UNKNOWN_NOTE + 1)

enum event_timing {
	TIMING_IN_ORDER,     /* The reader gives these in the order of their times. */
	TIMING_OUT_OF_ORDER, /* a note with a time and a task, given when the reader meets it */
	TIMING_NONE,	     /* a note that holds for all that follows it */
};

/* There is no default, so that the compiler asks about each new kind. */
static inline enum event_timing event_timing(enum event_kind kind)
{
	switch (kind) {
	case EVENT_SAMPLE:
	case EVENT_MMAP:
	case EVENT_COMM:
	case EVENT_FORK:
	case EVENT_EXIT:
	case EVENT_SWITCH:
	case EVENT_KSYMBOL:
	case EVENT_LOST:
		return TIMING_IN_ORDER;
	case EVENT_MARKER:
	case EVENT_WAKEUP:
	case EVENT_PRIORITY:
	case EVENT_SPAN:
	case EVENT_GAUGE:
	case EVENT_BLOCKED:
		return TIMING_OUT_OF_ORDER;
	case EVENT_IDENTITY:
	case EVENT_SYMBOLS:
	case EVENT_CONTENTS:
	case EVENT_UNKNOWN_NOTE:
		break;
	}
	return TIMING_NONE;
}

/* Whether an event says something of its thread's life: that it began, ran, waited or ended. */
static inline bool event_is_thread_activity(enum event_kind kind)
{
	return kind == EVENT_SAMPLE || kind == EVENT_COMM || kind == EVENT_FORK ||
	       kind == EVENT_EXIT || kind == EVENT_SWITCH;
}

struct event {
	enum event_kind kind;
	enum cpu_mode mode;
	uint32_t source; /* index in recording_info.sources */
	uint32_t pid, tid, cpu;
	uint64_t time_ns; /* 0 where it was not recorded */
	union {
		struct sample_event sample;
		struct mmap_event mmap;
		struct comm_event comm;
		struct task_event task;
		struct switch_event context_switch;
		struct ksymbol_event ksymbol;
		struct identity_event identity;
		struct symbols_event symbols;
		struct contents_event contents;
		struct marker_event marker;
		struct gauge_event gauge;
		struct blocked_event blocked;
		struct unknown_note unknown_note;
		uint64_t lost_count; /* The health counts them too. It may be 0, where a note does.
				      */
		int32_t priority;    /* the kernel's: 0-99 is real time, and 120 is nice 0 */
	};
};
