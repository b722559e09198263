/* The kernel's perf interface, spelled out because vendors' toolchains have old headers. */
#pragma once

#include <sys/ioctl.h>

#include "base/common.h"

enum {
	TYPE_HARDWARE,
	TYPE_SOFTWARE,
	TYPE_TRACEPOINT,
	TYPE_CACHE,
	TYPE_RAW,
};

enum {
	HARDWARE_CYCLES = 0,
	SOFTWARE_CPU_CLOCK = 0,
	SOFTWARE_TASK_CLOCK = 1,
	SOFTWARE_SWITCHES = 3,
	SOFTWARE_MIGRATIONS = 4,
	SOFTWARE_EMULATION_FAULTS = 8,
	READ_FORMAT_TIMES = 1 << 0 | 1 << 1,
	READ_FORMAT_ID = 1 << 2,
	READ_FORMAT_LOST = 1 << 4,
};

enum {
	SAMPLE_IP = 1 << 0,
	SAMPLE_TID = 1 << 1,
	SAMPLE_TIME = 1 << 2,
	SAMPLE_CALLCHAIN = 1 << 5,
	SAMPLE_ID = 1 << 6,
	SAMPLE_CPU = 1 << 7,
	SAMPLE_PERIOD = 1 << 8,
	SAMPLE_RAW = 1 << 10,
	SAMPLE_REGS_USER = 1 << 12,
	SAMPLE_STACK_USER = 1 << 13,
};

enum {
	RECORD_MMAP = 1,
	RECORD_LOST = 2,
	RECORD_COMM = 3,
	RECORD_EXIT = 4,
	RECORD_THROTTLE = 5,
	RECORD_UNTHROTTLE = 6,
	RECORD_FORK = 7,
	RECORD_SAMPLE = 9,
	RECORD_MMAP2 = 10,
	RECORD_LOST_SAMPLES = 13,
	RECORD_SWITCH = 14,
	RECORD_SWITCH_CPU_WIDE = 15,
	RECORD_KSYMBOL = 17,
};

enum {
	MISC_MODE_MASK = 7,
	MISC_KERNEL = 1,
	MISC_USER = 2,
	MISC_FORK_EXEC = 1 << 13,
	MISC_COMM_EXEC = 1 << 13,
	MISC_SWITCH_OUT = 1 << 13,
	MISC_MMAP_DATA = 1 << 13,
	MISC_MMAP_BUILD_ID = 1 << 14,
	MISC_BUILD_ID_SIZE = 1 << 15,
};

#define CHAIN_KERNEL_MARK ((uint64_t)-128)
#define CHAIN_LOWEST_MARK ((uint64_t)-4095)

#define EVENT_ENABLE _IO('$', 0)
#define EVENT_DISABLE _IO('$', 1)
#define EVENT_SET_OUTPUT _IO('$', 5)

/* struct perf_event_attr. An older kernel takes all 128 bytes, if those it does not know are 0. */
struct attributes {
	uint32_t type, size;
	uint64_t config, period_or_frequency, sample_type, read_format;
	uint64_t disabled : 1, inherit : 1, pinned : 1, exclusive : 1, exclude_user : 1,
		exclude_kernel : 1, exclude_hv : 1, exclude_idle : 1, mmap : 1, comm : 1, freq : 1,
		inherit_stat : 1, enable_on_exec : 1, task : 1, watermark : 1, precise_ip : 2,
		mmap_data : 1, sample_id_all : 1, exclude_host : 1, exclude_guest : 1,
		exclude_callchain_kernel : 1, exclude_callchain_user : 1, mmap2 : 1, comm_exec : 1,
		use_clockid : 1, context_switch : 1, write_backward : 1, namespaces : 1,
		ksymbol : 1, bpf_event : 1, aux_output : 1, cgroup : 1, text_poke : 1, build_id : 1,
		spare : 29;
	uint32_t wakeup_watermark, breakpoint_type;
	uint64_t config1, config2, branch_sample_type, sample_regs_user;
	uint32_t sample_stack_user;
	int32_t clockid;
	uint64_t sample_regs_intr;
	uint32_t aux_watermark;
	uint16_t sample_max_stack, newer_fields[9];
};
_Static_assert(sizeof(struct attributes) == 128, "the layout of perf_event_attr");

/* What `read` gives for READ_FORMAT_ID. `lost` follows with READ_FORMAT_LOST. */
struct event_reading {
	uint64_t count, id, lost;
};

/* What it gives for READ_FORMAT_TIMES. */
struct timed_reading {
	uint64_t count, enabled_ns, running_ns;
};

struct record_header {
	uint32_t type;
	uint16_t misc, size;
};

/* Among the flags of RECORD_KSYMBOL. */
#define KSYMBOL_REMOVED 1

/* The first page of a ring's mapping. */
struct ring_control {
	uint8_t unused[1024];
	uint64_t head, tail;
};
