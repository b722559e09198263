/* Recordings that carry a sample's callers outside its chain. */
#include "support/reading.h"
#include "support/unit.h"

#define FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN)
#define KERNEL ((uint64_t)PERF_CONTEXT_KERNEL)
#define USER ((uint64_t)PERF_CONTEXT_USER)
#define DEFERRED CHAIN_USER_DEFERRED
#define WORDS(...)                                                                                 \
	(const uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t)

static size_t start_record(struct perf_builder *builder, uint32_t type, uint16_t mode)
{
	return put_record_start(builder_records(builder), type, mode);
}

static void put_words(struct perf_builder *builder, const uint64_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put_u64(builder_records(builder), words[i]);
}

/* The words follow the time. Address 0xa is in the kernel. */
static void add_sample(struct perf_builder *builder, uint32_t tid, uint64_t time_ns,
		       uint64_t runtime_addr, const uint64_t *words, size_t count)
{
	size_t start =
		start_record(builder, PERF_RECORD_SAMPLE,
			     runtime_addr == 0xa ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);

	put_u64(builder_records(builder), runtime_addr);
	put_u32(builder_records(builder), 7);
	put_u32(builder_records(builder), tid);
	put_u64(builder_records(builder), time_ns);
	put_words(builder, words, count);
	put_record_end(builder_records(builder), start);
}

/* The words are the cookie, a count and the callers. */
static void add_deferred(struct perf_builder *builder, uint32_t tid, uint64_t time_ns,
			 const uint64_t *words, size_t count)
{
	size_t start = start_record(builder, 22, PERF_RECORD_MISC_USER);

	put_words(builder, words, count);
	builder_end_record(builder, start, tid, time_ns);
}

static void add_exit(struct perf_builder *builder, uint32_t tid, uint64_t time_ns)
{
	size_t start = start_record(builder, PERF_RECORD_EXIT, 0);

	for (int i = 0; i < 4; i++)
		put_u32(builder_records(builder), i < 2 ? 7 : tid);
	put_u64(builder_records(builder), time_ns);
	builder_end_record(builder, start, tid, time_ns);
}

TEST(a_deferred_chain_completes_every_sample_with_its_cookie)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		AUTO_BUILDER builder = { .layout.big_endian = big_endian };
		AUTO_READING got = { 0 };

		builder_source(&builder, NULL, FIELDS)->sample_period = 1;
		add_sample(&builder, 7, 10, 0xa, WORDS(4, KERNEL, 0xa, DEFERRED, 5));
		add_sample(&builder, 8, 11, 0xb, WORDS(2, DEFERRED, 6));
		add_sample(&builder, 7, 12, 0xa, WORDS(4, KERNEL, 0xa, DEFERRED, 5));
		add_deferred(&builder, 8, 13, WORDS(6, 2, 0xb, 0xc));
		add_deferred(&builder, 7, 14, WORDS(5, 2, 0xd, 0xe));
		reading_of_builder(&got, &builder);
		assert_intact(&got);
		assert_lines(&got, "11 7/8 #0 sample b period 1 chain fffffe00,b,c\n"
				   "10 7/7 #0 sample a period 1 chain ffffff80,a,fffffe00,d,e\n"
				   "12 7/7 #0 sample a period 1 chain ffffff80,a,fffffe00,d,e\n");
	}
}

TEST(a_sample_whose_chain_never_comes_is_kept_and_takes_no_other)
{
	AUTO_BUILDER builder = { 0 };
	AUTO_READING got = { 0 };

	builder_source(&builder, NULL, FIELDS)->sample_period = 1;
	add_sample(&builder, 7, 10, 0xb, WORDS(2, DEFERRED, 1));
	add_sample(&builder, 7, 11, 0xb, WORDS(2, DEFERRED, 2));
	add_deferred(&builder, 7, 12, WORDS(3, 1, 0xc));
	add_sample(&builder, 8, 13, 0xb, WORDS(2, DEFERRED, 4));
	add_exit(&builder, 8, 14);
	add_sample(&builder, 7, 15, 0xb, WORDS(2, DEFERRED, 5));
	add_deferred(&builder, 7, 16, WORDS(5, 1000, 0xc));
	reading_of_builder(&got, &builder);
	assert_int_not_equal(got.health->damaged_bytes, 0);
	assert_lines(&got, "10 7/7 #0 sample b period 1 chain fffffd80\n"
			   "11 7/7 #0 sample b period 1 chain fffffd80\n"
			   "13 7/8 #0 sample b period 1 chain fffffd80\n"
			   "14 7/8 #0 exit from 7/8\n"
			   "15 7/7 #0 sample b period 1 chain fffffd80\n");
}

static void read_branches(uint64_t branch_type, const char *expected)
{
	AUTO_BUILDER builder = { 0 };
	AUTO_READING got = { 0 };
	struct perf_event_attr *attr =
		builder_source(&builder, NULL, FIELDS | PERF_SAMPLE_BRANCH_STACK);

	attr->sample_period = 1;
	attr->branch_sample_type = branch_type | PERF_SAMPLE_BRANCH_USER;
	add_sample(&builder, 7, 10, 0xb, WORDS(3, USER, 0xb, 0xbad, 2, 0xc, 1, 0, 0xd, 1, 0));
	add_sample(&builder, 7, 11, 0xa, WORDS(4, KERNEL, 0xa, USER, 0xb, 1, 0xc, 1, 0));
	add_sample(&builder, 7, 12, 0xa, WORDS(2, KERNEL, 0xa, 1, 0xc, 1, 0));
	reading_of_builder(&got, &builder);
	assert_intact(&got);
	assert_lines(&got, expected);
}

TEST(the_processors_calls_replace_the_user_part_of_a_chain)
{
	read_branches(PERF_SAMPLE_BRANCH_CALL_STACK,
		      "10 7/7 #0 sample b period 1 chain fffffe00,b,c,d\n"
		      "11 7/7 #0 sample a period 1 chain ffffff80,a,fffffe00,b,c\n"
		      "12 7/7 #0 sample a period 1 chain ffffff80,a\n");
}

TEST(other_branches_are_no_callers)
{
	read_branches(PERF_SAMPLE_BRANCH_ANY_CALL,
		      "10 7/7 #0 sample b period 1 chain fffffe00,b,bad\n"
		      "11 7/7 #0 sample a period 1 chain ffffff80,a,fffffe00,b\n"
		      "12 7/7 #0 sample a period 1 chain ffffff80,a\n");
}

TEST(simpleperfs_embedded_files_are_told_apart_by_their_list)
{
	static const char list[] = "\n\6\n\2/a\20\3"
				   "\n\6\n\2/b\20\2"
				   "\n\6\n\2/c\20\11";
	AUTO_BUILDER builder = { 0 };
	AUTO_READING got = { 0 };

	builder_source(&builder, NULL, FIELDS);
	buffer_append(builder_feature(&builder, 130).buffer, list, strlen(list));
	buffer_append(builder_feature(&builder, 131).buffer, "onetwoo", 7);
	add_exit(&builder, 8, 1);
	reading_of_builder(&got, &builder);
	assert_lines(&got, "contents /a one\n"
			   "contents /b tw\n"
			   "1 7/8 #0 exit from 7/8\n");
	assert_int_equal(got.health->damaged_bytes, 2);
}

RUN_TESTS(cmocka_unit_test(a_deferred_chain_completes_every_sample_with_its_cookie),
	  cmocka_unit_test(a_sample_whose_chain_never_comes_is_kept_and_takes_no_other),
	  cmocka_unit_test(the_processors_calls_replace_the_user_part_of_a_chain),
	  cmocka_unit_test(other_branches_are_no_callers),
	  cmocka_unit_test(simpleperfs_embedded_files_are_told_apart_by_their_list))
