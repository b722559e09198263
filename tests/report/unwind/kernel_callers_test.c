/* The faults in an ARM32 kernel's chains of its own frames. */
#include "base/buffer.h"
#include "report/unwind/unwinder.h"
#include "support/unit.h"

#define SCHEDULE 0xc0d33664
#define PIPE_READ 0xc05d6620
#define RET_FAST_SYSCALL 0xc03000c0

/* The addresses at which the frames are looked up. The caller frees them. */
static char *unwind(enum arch arch, uint64_t software_event)
{
	static const uint64_t chain[] = { PERF_CONTEXT_KERNEL, SCHEDULE, SCHEDULE, PIPE_READ,
					  RET_FAST_SYSCALL };
	struct event_source source = { .attr = { .type = PERF_TYPE_SOFTWARE,
						 .config = software_event } };
	struct recording_info info = { .arch = arch, .sources = { .items = &source, .count = 1 } };
	struct event sample = { .mode = CPU_MODE_KERNEL,
				.sample = { .runtime_addr = SCHEDULE,
					    .chain = chain,
					    .chain_length = ARRAY_SIZE(chain) } };
	AUTO(unwinder) *unwinder = unwinder_create(&info, &(struct unwinder_options){ 0 });
	struct address_space *space = address_space_create();
	struct unwound_stack stack = unwinder_unwind(unwinder, &sample, space);
	AUTO_BUFFER text = { 0 };

	for (size_t i = 0; i < stack.count; i++)
		buffer_printf(&text, " %" PRIx64,
			      frame_addr_inside(unwound_frame_addr(&stack.frames[i])));
	address_space_destroy(space);
	return xstrdup(buffer_string(&text));
}

TEST(a_switch_has_its_leaf_once_and_the_entry_label_is_no_return_address)
{
	AUTO_FREE char *frames = unwind(ARCH_ARM, PERF_COUNT_SW_CONTEXT_SWITCHES);

	assert_string_equal(frames, " c0d33664 c05d661f c03000c0");
}

TEST(recursion_that_a_timer_struck_stays_and_so_do_other_kernels_chains)
{
	AUTO_FREE char *timed = unwind(ARCH_ARM, PERF_COUNT_SW_CPU_CLOCK);
	AUTO_FREE char *other = unwind(ARCH_I386, PERF_COUNT_SW_CONTEXT_SWITCHES);

	assert_string_equal(timed, " c0d33664 c0d33663 c05d661f c03000c0");
	assert_string_equal(other, " c0d33664 c0d33663 c05d661f c03000bf");
}

RUN_TESTS(cmocka_unit_test(a_switch_has_its_leaf_once_and_the_entry_label_is_no_return_address),
	  cmocka_unit_test(recursion_that_a_timer_struck_stays_and_so_do_other_kernels_chains))
