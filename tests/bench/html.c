/*
 * Writes a recording that is hard to fit in a page: html SAMPLES FORKS MAP_FILE > perf.data
 * Sixteen threads wander 30 to 80 frames deep through 20,000 functions with C++ names. The last
 * FORKS calls of a chain each go one of four ways. Periods vary, as those of cycles do.
 */
#include <stdio.h>

#include "perfdata/write/event_writer.h"

enum {
	PID = 100,
	THREADS = 16,
	FUNCTIONS = 20000,
	FUNCTION_SIZE = 0x100,
	CODE_START = 0x10000000,
	TRUNKS = 6,
	LEAST_DEPTH = 30,
	DEPTH_PER_TRUNK = 10,
	NS_PER_SAMPLE = 60000,
	SAMPLES_PER_MARKER = 140,
};

static struct recording_info info;
static struct note_writer writer;

static uint64_t mix(uint64_t value)
{
	value = (value ^ value >> 31) * UINT64_C(0x9e3779b97f4a7c15) + 1;
	value = (value ^ value >> 29) * UINT64_C(0xd6e8feb86659fd93);
	return value ^ value >> 32;
}

static bool write_map(const char *path)
{
	FILE *map = fopen(path, "w");

	for (uint64_t i = 0; map && i < FUNCTIONS; i++)
		fprintf(map,
			"%" PRIx64 " %x engine::part_%" PRIu64 "::Visitor<std::vector<Node_%" PRIx64
			", std::allocator<Node> >, Policy<%" PRIu64 "> >::visit_%" PRIu64 "\n",
			CODE_START + i * FUNCTION_SIZE, FUNCTION_SIZE, i % 97, mix(i) >> 32,
			mix(i) % 1000, i);
	return map && fclose(map) == 0;
}

static void put_start(void)
{
	struct event event = { .kind = EVENT_COMM, .mode = CPU_MODE_USER, .pid = PID };

	event_writer_start(&writer, &info);
	for (event.tid = PID; event.tid < PID + THREADS; event.tid++) {
		event.comm = (struct comm_event){ event.tid == PID ? "engine" : "worker", false };
		event_writer_put(&writer, &info, &event);
	}
	event.kind = EVENT_MMAP;
	event.tid = PID;
	event.mmap = (struct mmap_event){ CODE_START, CODE_START, CODE_START, "//anon",
					  .is_executable = true };
	event_writer_put(&writer, &info, &event);
}

static void put_sample(uint64_t number, uint64_t forks)
{
	uint64_t chain[1 + LEAST_DEPTH + TRUNKS * DEPTH_PER_TRUNK] = { PERF_CONTEXT_USER };
	uint64_t dice = mix(number), function = dice % TRUNKS;
	uint64_t depth = LEAST_DEPTH + function * DEPTH_PER_TRUNK;
	struct event event = { .kind = EVENT_SAMPLE,
			       .mode = CPU_MODE_USER,
			       .pid = PID,
			       .tid = PID + (dice >> 8) % THREADS,
			       .time_ns = NS_PER_SECOND + number * NS_PER_SAMPLE };

	for (uint64_t level = depth; level > 0; level--) {
		dice = mix(dice);
		function = mix(function * 4 + (level <= forks ? dice % 4 : 0)) % FUNCTIONS;
		chain[level] = CODE_START + function * FUNCTION_SIZE + 16;
	}
	event.sample = (struct sample_event){ .runtime_addr = chain[1],
					      .period = 2000000 + mix(dice) % 500000,
					      .chain_length = depth + 1,
					      .chain = chain };
	event_writer_put(&writer, &info, &event);
	if (number % SAMPLES_PER_MARKER)
		return;
	event.kind = EVENT_MARKER;
	event.tid = PID;
	event.marker =
		(struct marker_event){ number / SAMPLES_PER_MARKER % 2 ? MARKER_END : MARKER_BEGIN,
				       "frame", "" };
	event_writer_put(&writer, &info, &event);
}

int main(int argc, char **argv)
{
	static struct buffer records;

	if (argc != 4 || !write_map(argv[3]))
		return 2;
	uint64_t count = strtoull(argv[1], NULL, 10), forks = strtoull(argv[2], NULL, 10);

	info.producer_version = info.command_line = info.hostname = info.os_release = "";
	info.cpu_description = info.device = info.boot_id = "";
	info.machine = "x86_64";
	vector_push(&info.sources,
		    (struct event_source){ .name = "cycles",
					   .attr.sample_type = PERF_SAMPLE_CALLCHAIN });
	writer.records = fields_native(&records);
	put_start();
	for (uint64_t number = 0; number < count; number++) {
		put_sample(number, forks);
		if (number % 1000 != 999 && number != count - 1)
			continue;
		note_writer_end_round(&writer);
		if (fwrite(records.data, records.size, 1, stdout) != 1)
			return 1;
		buffer_truncate(&records, 0);
	}
	return fflush(stdout) != 0;
}
