#include "support/unit.h"

#include "perfdata/wire/stream_packing.h"
#include "perfdata/wire/writer_fields.h"

enum {
	THREAD_COUNT = 40,
	STACK_SIZE = 96 << 10,
	COPY_SIZE = 8192,
};

/* The two ends of a link, and what the frame on its way must unpack to. */
struct link {
	struct packer packer;
	struct unpacker unpacker;
	struct buffer expected;
	uint64_t left_out;
	bool has_lost_frame; /* in this run */
};

static void link_release(struct link *link)
{
	packer_release(&link->packer);
	unpacker_release(&link->unpacker);
	buffer_release(&link->expected);
}

#define AUTO_LINK CLEANUP(link_release) struct link

static void add_sample(struct link *link, struct bytes sample, uint32_t tid, uint64_t runtime_addr)
{
	link->has_lost_frame &= link->packer.samples % PACKING_RUN_LENGTH != 0;
	packer_add_sample(&link->packer, sample, tid, runtime_addr);
	if (link->has_lost_frame)
		link->left_out++;
	else
		buffer_append(&link->expected, sample.data, sample.size);
}

/* Returns the payload's size. */
static size_t deliver(struct link *link)
{
	size_t size = link->packer.payload.size;

	assert_true(unpacker_read(&link->unpacker, buffer_bytes(&link->packer.payload)));
	assert_int_equal(link->unpacker.records.size, link->expected.size);
	assert_true(memcmp(buffer_string(&link->unpacker.records), buffer_string(&link->expected),
			   link->expected.size) == 0);
	assert_int_equal(link->unpacker.missed_samples, link->left_out);
	packer_start_frame(&link->packer);
	buffer_truncate(&link->expected, 0);
	return size;
}

/* Zeros, small numbers, words that recur, pointers, and noise of any length. */
static uint64_t make_word(uint64_t *seed)
{
	uint64_t noise = random_next(seed), choice = random_next(seed);
	const uint64_t words[] = { 0, noise % 70, noise % 50 * 0x1234567,
				   0x7f0000000000 + noise % 5000000, noise >> choice / 8 % 64 };

	return words[choice % ARRAY_SIZE(words)];
}

static void scribble(uint8_t *bytes, size_t size, size_t count, uint64_t *seed)
{
	for (; count; count--) {
		uint64_t word = make_word(seed);

		memcpy(bytes + random_next(seed) % (size / 8) * 8, &word, sizeof(word));
	}
}

/* Sends samples of many threads, and loses one frame in `loss_odds`, or none for 0. */
static void send_at_random(uint64_t seed, uint64_t loss_odds)
{
	AUTO_FREE uint8_t *stacks = xcalloc(THREAD_COUNT, STACK_SIZE);
	AUTO_LINK link = { 0 };
	uint64_t tid = 0, depth = 0, due = 0, delivered = 0;

	for (int i = 0; i < 3 * PACKING_RUN_LENGTH; i++) {
		uint64_t choice = random_next(&seed);
		size_t size = choice % 97 == 0	 ? PACKING_MAX_SAMPLE_SIZE
			      : choice % 11 == 0 ? COPY_SIZE
						 : 8 + random_next(&seed) % 100 * 8;

		tid = choice % 5 ? tid : random_next(&seed) % THREAD_COUNT;
		/* A 32-bit stack pointer is not always a multiple of 8. */
		depth = choice % 3 ? depth : random_next(&seed) % 4096 * 4;
		uint8_t *top = stacks + tid * STACK_SIZE + depth;

		scribble(top, size, random_next(&seed) % 30, &seed);
		if (choice % 7 == 0) {
			packer_add_plain(&link.packer, (struct bytes){ top, choice % 300 });
			buffer_append(&link.expected, top, choice % 300);
		}
		add_sample(&link, (struct bytes){ top, size }, tid, depth - tid * 0x123458);
		due += !link.has_lost_frame;
		if (!packer_is_full(&link.packer) && choice % 23)
			continue;
		if (loss_odds && random_next(&seed) % loss_odds == 0) {
			packer_start_frame(&link.packer);
			buffer_truncate(&link.expected, 0);
			link.has_lost_frame = true;
			link.left_out += due;
		} else {
			deliver(&link);
			delivered += due;
		}
		due = 0;
	}
	assert_true(delivered > 0);
	assert_true((link.left_out > 0) == (loss_odds > 0));
}

TEST(every_byte_comes_back)
{
	for (uint64_t seed = 1; seed <= 4; seed++)
		send_at_random(seed, 0);
}

TEST(a_lost_frame_costs_the_rest_of_its_run_and_spoils_nothing)
{
	for (uint64_t seed = 1; seed <= 4; seed++)
		send_at_random(seed, 50);
}

TEST(only_what_changed_at_an_address_is_sent)
{
	static uint64_t stacks[2][COPY_SIZE / 4];
	AUTO_LINK link = { 0 };
	uint64_t seed = 1;

	for (size_t i = 0; i < sizeof(stacks) / 8; i++)
		stacks[i % 2][i / 2] = random_next(&seed);
	/* Forked processes have their stacks at one address. Each call pushes 3 words. */
	for (size_t calls = 0; calls < 20; calls++) {
		for (uint32_t tid = 0; tid < 2; tid++) {
			size_t top = 100 - 3 * calls;

			add_sample(&link, (struct bytes){ (uint8_t *)&stacks[tid][top], COPY_SIZE },
				   500 + tid, 0x7ffc0000 + 8 * top);
			assert_in_range(deliver(&link), calls ? 3 * 8 : COPY_SIZE,
					calls ? 50 : COPY_SIZE * 8 / 7 + 32);
		}
	}
}

TEST(the_fullest_frame_is_still_accepted)
{
	static const uint8_t zeros[PACKING_MAX_PLAIN_SIZE];
	AUTO_LINK link = { 0 };
	size_t room = PACKING_MAX_UNPACKED_SIZE - sizeof(zeros) - PACKING_MAX_SAMPLE_SIZE;

	for (size_t size; room; room -= size) {
		size = MIN(room, COPY_SIZE);
		add_sample(&link, (struct bytes){ zeros, size }, 1, 0);
	}
	assert_false(packer_is_full(&link.packer));
	packer_add_plain(&link.packer, (struct bytes){ zeros, sizeof(zeros) });
	buffer_append(&link.expected, zeros, sizeof(zeros));
	add_sample(&link, (struct bytes){ zeros, PACKING_MAX_SAMPLE_SIZE }, 0, UINT64_MAX);
	assert_true(packer_is_full(&link.packer));
	deliver(&link);
}

static bool is_accepted(struct bytes items, size_t repeats)
{
	CLEANUP(unpacker_release) struct unpacker unpacker = { 0 };
	AUTO_BUFFER payload = { 0 };

	put_u64(fields_little_endian(&payload), 0);
	for (; repeats; repeats--)
		buffer_append(&payload, items.data, items.size);
	return unpacker_read(&unpacker, buffer_bytes(&payload));
}

#define ITEMS(text) ((struct bytes){ (const uint8_t *)(text), sizeof(text) - 1 })

TEST(the_codes_mean_what_the_header_says)
{
	CLEANUP(unpacker_release) struct unpacker unpacker = { 0 };

	/* A literal, a number and an unchanged word; a plain item; the literal, by its hash. */
	assert_true(unpacker_read(&unpacker, ITEMS("\0\0\0\0\0\0\0\0"
						   "\x31\x08\x03\x81\x34\x12\x45"
						   "\x04ok"
						   "\x21\x10\x02\x34\x09")));
	struct bytes expected = ITEMS("\x34\x12\0\0\0\0\0\0\5\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
				      "ok"
				      "\5\0\0\0\0\0\0\0\x34\x12\0\0\0\0\0\0");

	assert_int_equal(unpacker.records.size, expected.size);
	assert_memory_equal(unpacker.records.data, expected.data, expected.size);
}

TEST(malformed_payloads_are_refused)
{
	const struct bytes largest = ITEMS("\xf1\xff\x07\xff\xff\x07\0\xff\0\xff\0\xff\0\xff");
	const struct bytes malformed[] = {
		ITEMS("\x08xyz"),				 /* plain bytes are missing */
		ITEMS("\x80"),					 /* half a number */
		ITEMS("\x01\0"),				 /* an empty sample */
		ITEMS("\x13\0\0\0"),				 /* 9 bytes */
		ITEMS("\x11\x80\x80\x08\0\0"),			 /* beyond the mirror */
		ITEMS("\x81\x80\x08\0\0\xff\0\xff\0\xff\0\xff"), /* too large a sample */
		ITEMS("\x11\0\x02\x40"),			 /* a word beyond the sample */
		ITEMS("\x11\0\0\x01"),				 /* a group beyond it */
		ITEMS("\x11\0\x01\x87xyz"),			 /* half a literal */
	};
	CLEANUP(unpacker_release) struct unpacker unpacker = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(malformed); i++)
		assert_false(is_accepted(malformed[i], 1));
	assert_true(is_accepted(largest, 16));
	assert_false(is_accepted(largest, 17));
	assert_false(unpacker_read(&unpacker, ITEMS("\0\0\0")));
	/* A frame that comes again. */
	assert_true(unpacker_read(&unpacker, ITEMS("\0\0\0\0\0\0\0\0\x11\0\0\0")));
	assert_false(unpacker_read(&unpacker, ITEMS("\0\0\0\0\0\0\0\0\x11\0\0\0")));
}

RUN_TESTS(cmocka_unit_test(every_byte_comes_back),
	  cmocka_unit_test(a_lost_frame_costs_the_rest_of_its_run_and_spoils_nothing),
	  cmocka_unit_test(only_what_changed_at_an_address_is_sent),
	  cmocka_unit_test(the_fullest_frame_is_still_accepted),
	  cmocka_unit_test(the_codes_mean_what_the_header_says),
	  cmocka_unit_test(malformed_payloads_are_refused))
