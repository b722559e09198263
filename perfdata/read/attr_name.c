/* Spells out an event's name and modifiers from its attribute. */
#include "attr_name.h"

#define MAX_NAME_SIZE 256

static const char *const hardware_names[] = {
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
};

static const char *const software_names[] = {
	"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
	"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
	"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
};

static void append_listed(struct buffer *name, const char *const *names, size_t count,
			  uint64_t index, const char *unknown)
{
	buffer_append_string(name, index < count ? names[index] : unknown);
}

static void append_cache_name(struct buffer *name, uint64_t config)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const accesses[] = { "loads", "stores", "prefetches" };
	static const char *const misses[] = { "load-misses", "store-misses", "prefetch-misses" };
	uint8_t cache = config, operation = config >> 8, result = config >> 16;

	if (cache < ARRAY_SIZE(caches) && operation < ARRAY_SIZE(accesses))
		buffer_printf(name, "%s-%s", caches[cache],
			      (result ? misses : accesses)[operation]);
	else
		buffer_append_string(name, "unknown-cache");
}

static void append_base_name(struct buffer *name, const struct perf_event_attr *attr)
{
	uint64_t config = attr->config;

	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		/* On a hybrid CPU, the upper half says which kind of core. */
		append_listed(name, hardware_names, ARRAY_SIZE(hardware_names), (uint32_t)config,
			      "unknown-hardware");
		break;
	case PERF_TYPE_SOFTWARE:
		append_listed(name, software_names, ARRAY_SIZE(software_names), config,
			      "unknown-software");
		break;
	case PERF_TYPE_HW_CACHE:
		append_cache_name(name, config);
		break;
	case PERF_TYPE_TRACEPOINT:
		buffer_printf(name, "tracepoint %" PRIu64, config);
		break;
	case PERF_TYPE_RAW:
		buffer_printf(name, "raw 0x%" PRIx64, config);
		break;
	case PERF_TYPE_BREAKPOINT:
		buffer_printf(name, "mem:0x%" PRIx64 ":%s%s%s", (uint64_t)attr->bp_addr,
			      attr->bp_type & 1 ? "r" : "", attr->bp_type & 2 ? "w" : "",
			      attr->bp_type & 4 ? "x" : "");
		break;
	default:
		buffer_printf(name, "pmu%" PRIu32 "/config=0x%" PRIx64 "/", attr->type, config);
	}
}

void attr_name_as_perf(const struct perf_event_attr *attr, struct buffer *name)
{
	bool picks_levels = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
	/* perf excludes guests by itself only along with these. */
	bool usually_excludes_guest = picks_levels || attr->precise_ip;
	AUTO_BUFFER modifiers = { 0 };

	append_base_name(name, attr);
	if (attr->type == PERF_TYPE_TRACEPOINT)
		return;
	if (picks_levels)
		buffer_printf(&modifiers, "%s%s%s", attr->exclude_kernel ? "" : "k",
			      attr->exclude_user ? "" : "u", attr->exclude_hv ? "" : "h");
	buffer_append(&modifiers, "ppp", attr->precise_ip);
	if (attr->exclude_host || attr->exclude_guest == usually_excludes_guest)
		buffer_printf(&modifiers, "%s%s", attr->exclude_host ? "" : "H",
			      attr->exclude_guest ? "" : "G");
	if (modifiers.size)
		buffer_printf(name, ":%s", modifiers.data);
}

void attr_name_as_simpleperf(const struct perf_event_attr *attr, const char *listed,
			     struct buffer *name)
{
	bool is_hardware = attr->type == PERF_TYPE_HARDWARE;

	if (listed)
		buffer_append(name, listed, strnlen(listed, MAX_NAME_SIZE));
	else if (is_hardware && attr->config == PERF_COUNT_HW_CPU_CYCLES)
		buffer_append_string(name, "cpu-cycles");
	else if (is_hardware && attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS)
		buffer_append_string(name, "branch-instructions");
	else
		append_base_name(name, attr);
	if (attr->exclude_user != attr->exclude_kernel)
		buffer_append_string(name, attr->exclude_user ? ":k" : ":u");
}
