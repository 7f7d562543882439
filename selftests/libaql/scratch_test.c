// SPDX-License-Identifier: GPL-2.0-only
/* Scratch memory that grows on demand. */
#include <pthread.h>

#include "libaql_test.h"

#define ITEMS	256
#define GROUP	64

BOTH_MODES_FIXTURE(scratch);

/* What private_16 or private_4096 adds up, if no lane has overwritten another's words. */
static void check_sums(const uint32_t *sums, uint32_t bytes, uint32_t runs)
{
	uint32_t words = bytes / sizeof(uint32_t);

	for (uint32_t id = 0; id < ITEMS; id++)
		require_eq((uint32_t)(runs * (id * words * words + words * (words - 1) / 2)),
			   sums[id]);
}

static uint64_t backing(const struct context *context)
{
	return aql_queue_amd(context->queue)->scratch_backing_memory_byte_size;
}

TEST_F(scratch, grows_and_lanes_never_overlap)
{
	uint32_t *small = new_memory(CONTEXT, PAGE), *large = new_memory(CONTEXT, PAGE);
	struct aql_module *wave64 = load(CONTEXT->device, "wave64");
	struct aql_launch hungry = launch_of(CONTEXT->module, "private_4096", ITEMS, GROUP,
					     ARGS(&large));
	uint64_t first;

	EXPECT_EQ(0U, backing(CONTEXT));
	run(CONTEXT, launch_of(CONTEXT->module, "private_16", ITEMS, GROUP, ARGS(&small)));
	first = backing(CONTEXT);
	EXPECT_GT(first, 0U);
	OK(aql_launch(CONTEXT->queue, &hungry));
	EXPECT_GT(backing(CONTEXT), first);
	run(CONTEXT, launch_of(wave64, "private_4096", ITEMS, GROUP, ARGS(&large)));
	run(CONTEXT, launch_of(wave64, "private_16", ITEMS, GROUP, ARGS(&small)));
	check_sums(small, 16, 2);
	check_sums(large, 4096, 2);
}

static void *open_gate_later(void *gate)
{
	sleep_ns(4 * A_MOMENT);
	OK(aql_signal_store(gate, 0));
	return NULL;
}

TEST_F(scratch, old_memory_lives_while_in_use_and_is_then_freed)
{
	uint32_t *small = new_memory(CONTEXT, PAGE), *large = new_memory(CONTEXT, PAGE);
	struct aql_launch first = launch_of(CONTEXT->module, "private_16", ITEMS, GROUP,
					    ARGS(&small));
	uint64_t before = vram_free(CONTEXT), outgrown;
	struct aql_signal *gate = close_gate(CONTEXT);
	pthread_t opener;

	first.dynamic_stack = 1024;
	OK(aql_launch(CONTEXT->queue, &first));
	outgrown = backing(CONTEXT);
	ASSERT_EQ(0, pthread_create(&opener, NULL, open_gate_later, gate));
	run(CONTEXT, launch_of(CONTEXT->module, "private_4096", ITEMS, GROUP, ARGS(&large)));
	pthread_join(opener, NULL);

	check_sums(small, 16, 1);
	check_sums(large, 4096, 1);
	EXPECT_LT(before - vram_free(CONTEXT), backing(CONTEXT) + outgrown / 2);
}

CONTEXT_FIXTURE(full, 0)

TEST_F_TIMEOUT(full, vram_gives_an_error_and_a_free_one_run, LONG_TIMEOUT)
{
	uint32_t *sums = new_memory(CONTEXT, PAGE);
	struct aql_launch launch = launch_of(CONTEXT->module, "private_4096", ITEMS, GROUP,
					     ARGS(&sums));
	uint64_t spare_bytes = 64 * MIB;
	void *spare, *filler;
	int64_t needed;

	run(CONTEXT, launch_of(CONTEXT->module, "nothing", 1, 1, NULL));
	OK(aql_alloc(CONTEXT->device, spare_bytes, AQL_MEMORY_GPU_ONLY, (void *)&spare));
	while (vram_free(CONTEXT) > 2 * MIB)
		OK(aql_alloc(CONTEXT->device, vram_free(CONTEXT) / 2, AQL_MEMORY_GPU_ONLY,
			     (void *)&filler));

	launch.done = new_signal(CONTEXT, 1);
	FAILS(aql_launch(CONTEXT->queue, &launch), ENOMEM, "cannot launch private_4096");
	needed = number_after(aql_error(), "scratch needs");
	EXPECT_GT(needed, (int64_t)vram_free(CONTEXT));
	ASSERT_LT(needed, (int64_t)spare_bytes);
	OK(aql_queue_finish(CONTEXT->queue, SOON));
	check_sums(sums, 4096, 0);

	OK(aql_free(CONTEXT->device, spare));
	run(CONTEXT, launch);
	check_sums(sums, 4096, 1);
	EXPECT_EQ(0, aql_signal_load(launch.done));
}

TEST_F(scratch, raw_packets)
{
	uint32_t *small = new_memory(CONTEXT, PAGE), *large = new_memory(CONTEXT, PAGE);
	union aql_packet packet = packet_of(CONTEXT, launch_of(CONTEXT->module, "private_16", ITEMS,
							       GROUP, ARGS(&small)));
	struct drm_aql_queue_status status;
	uint64_t index;

	OK(aql_queue_reserve(CONTEXT->queue, 1, &index));
	FAILS(aql_queue_publish(CONTEXT->queue, index, &packet), ENOBUFS, "aql_queue_grow_scratch");
	OK(aql_queue_submit(CONTEXT->queue, &packet, 1));
	OK(aql_queue_finish(CONTEXT->queue, SOON));
	check_sums(small, 16, 1);

	/* Unchecked, it reaches the hardware, which stalls until there is enough. */
	packet = packet_of(CONTEXT, launch_of(CONTEXT->module, "private_4096", ITEMS, GROUP,
					      ARGS(&large)));
	OK(aql_queue_reserve(CONTEXT->queue, 1, &index));
	aql_queue_publish_unchecked(CONTEXT->queue, index, &packet);
	OK(aql_queue_ring(CONTEXT->queue, index));
	ASSERT_TRUE(eventually(!OK(aql_queue_status(CONTEXT->queue, &status)) &&
			       status.waits_for == DRM_AQL_WAITS_FOR_SCRATCH));
	OK(aql_queue_grow_scratch(CONTEXT->queue, packet.dispatch.private_segment_size));
	OK(aql_queue_finish(CONTEXT->queue, SOON));
	check_sums(large, 4096, 1);
	FAILS(aql_queue_grow_scratch(CONTEXT->queue, 1ULL << 32), EINVAL, "4294967296");
}

TEST_F(scratch, recursion_needs_the_size_of_its_stack)
{
	uint32_t *out = new_memory(CONTEXT, PAGE);
	struct aql_launch launch = launch_of(CONTEXT->module, "recurse", 11, 11, ARGS(&out));

	FAILS(aql_launch(CONTEXT->queue, &launch), EINVAL, ".uses_dynamic_stack");
	launch.dynamic_stack = 1024;
	run(CONTEXT, launch);
	EXPECT_EQ(55U, out[10]);
}

TEST_F_TIMEOUT(scratch, finish_frees_large_scratch_but_keeps_what_was_reserved, LONG_TIMEOUT)
{
	uint32_t *sums = new_memory(CONTEXT, PAGE);
	struct aql_launch launch = launch_of(CONTEXT->module, "private_16", ITEMS, GROUP,
					     ARGS(&sums));
	uint64_t before = vram_free(CONTEXT), per_byte, reserved;
	struct drm_aql_memory_info memory;

	launch.dynamic_stack = 256;
	run(CONTEXT, launch);
	per_byte = backing(CONTEXT) / 256;
	ASSERT_GT(per_byte, 0U);

	OK(aql_device_memory(CONTEXT->device, &memory));
	launch.dynamic_stack = memory.vram_total / 24 / per_byte;
	run(CONTEXT, launch);
	EXPECT_EQ(0U, backing(CONTEXT));
	EXPECT_LT(before - vram_free(CONTEXT), MIB);

	OK(aql_queue_grow_scratch(CONTEXT->queue, 16));
	reserved = backing(CONTEXT);
	run(CONTEXT, launch);
	EXPECT_EQ(reserved, backing(CONTEXT));
	check_sums(sums, 16, 3);
}

TEST_HARNESS_MAIN
