// SPDX-License-Identifier: GPL-2.0-only
/* The three ways to launch. */
#include "libaql_test.h"

#define BLOCKS	5
#define THREADS	96
#define ITEMS	((size_t)BLOCKS * THREADS)
#define BYTES	(ITEMS * sizeof(uint32_t))

BOTH_MODES_FIXTURE(launch);

TEST_F(launch, three_ways_agree)
{
	uint32_t *in = new_memory(CONTEXT, BYTES), *out[3], bias = 7;
	struct aql_launch raw;
	struct aql_grid_launch grid;
	union aql_packet packet;

	for (uint32_t i = 0; i < ITEMS; i++)
		in[i] = i * i;
	for (int way = 0; way < 3; way++)
		out[way] = new_memory(CONTEXT, BYTES);

	raw = launch_of(CONTEXT->module, "reverse", ITEMS, THREADS, ARGS(&out[0], &in, &bias));
	raw.dynamic_lds = THREADS * sizeof(uint32_t);
	packet = packet_of(CONTEXT, raw);
	OK(aql_queue_submit(CONTEXT->queue, &packet, 1));

	OK(aql_hip_launch(&(struct aql_hip_launch){
		raw.kernel, AQL_DIM3(BLOCKS), AQL_DIM3(THREADS), ARGS(&out[1], &in, &bias),
		raw.dynamic_lds, CONTEXT->queue, 0 }));

	aql_grid_launch_init(&grid);
	grid.grid_dim.x = BLOCKS;
	grid.group_dim.x = THREADS;
	grid.dynamic_group_mem_bytes = raw.dynamic_lds;
	grid.queue = CONTEXT->queue;
	OK(aql_grid_launch(&grid, raw.kernel, ARGS(&out[2], &in, &bias)));

	OK(aql_queue_finish(CONTEXT->queue, SOON));
	for (uint32_t i = 0; i < ITEMS; i++)
		ASSERT_EQ(in[i - i % THREADS + THREADS - 1 - i % THREADS] + bias, out[0][i]);
	EXPECT_EQ(0, memcmp(out[0], out[1], BYTES));
	EXPECT_EQ(0, memcmp(out[0], out[2], BYTES));
}

TEST_F(launch, kernel_reads_its_own_packet)
{
	union aql_packet *seen = new_memory(CONTEXT, sizeof(*seen)), sent;
	struct aql_launch copy = launch_of(CONTEXT->module, "copy_packet", 1, 1, ARGS(&seen));

	copy.grid = (struct aql_dim3)AQL_DIM3(9, 5, 3);
	copy.group = (struct aql_dim3)AQL_DIM3(4, 3, 2);
	copy.dynamic_lds = 100;
	copy.done = new_signal(CONTEXT, 1);
	sent = packet_of(CONTEXT, copy);
	OK(aql_queue_submit(CONTEXT->queue, &sent, 1));
	OK(aql_signal_wait(copy.done, CONTEXT->queue, SOON));
	EXPECT_EQ(0, memcmp(sent.dwords, seen->dwords, sizeof(sent)));
	EXPECT_EQ(5U, seen->dispatch.grid_size_y);
}

static int header_for(const struct context *context, uint32_t barrier_bit, int32_t fence)
{
	union aql_packet *seen = new_memory(context, sizeof(*seen));
	struct aql_grid_launch grid;
	int error;

	aql_grid_launch_init(&grid);
	grid.barrier_bit = barrier_bit;
	grid.launch_fence = fence;
	grid.queue = context->queue;
	error = aql_grid_launch(&grid, kernel_of(context->module, "copy_packet"), ARGS(&seen));
	return error ?: aql_queue_finish(context->queue, SOON) ?: seen->header;
}

TEST_F(launch, barrier_bit_and_fence_reach_the_header)
{
	EXPECT_EQ(0x1502, header_for(CONTEXT, AQL_BARRIER_BIT_QUEUE_DEFAULT, -1));
	EXPECT_EQ(0x1402, header_for(CONTEXT, AQL_BARRIER_BIT_NONE, -1));
	EXPECT_EQ(0x1302, header_for(CONTEXT, AQL_BARRIER_BIT_WAIT,
				     AQL_LAUNCH_FENCE(AQL_FENCE_AGENT, AQL_FENCE_SYSTEM)));
	EXPECT_EQ(0x0c02, header_for(CONTEXT, AQL_BARRIER_BIT_NONE,
				     AQL_LAUNCH_FENCE(AQL_FENCE_SYSTEM, AQL_FENCE_AGENT)));
	EXPECT_EQ(0x0102, header_for(CONTEXT, AQL_BARRIER_BIT_WAIT,
				     AQL_LAUNCH_FENCE(AQL_FENCE_NONE, AQL_FENCE_NONE)));
	FAILS(header_for(CONTEXT, 3, -1), EINVAL, "barrier_bit is 3");
	FAILS(header_for(CONTEXT, 0, 32), EINVAL, "launch_fence is 32");
	FAILS(header_for(CONTEXT, 0, -2), EINVAL, "launch_fence is -2");
	FAILS(header_for(CONTEXT, 0, 3), EINVAL, "fence scope 3");
}

TEST_F(launch, barrier_bit_takes_effect)
{
	uint32_t *flag = new_memory(CONTEXT, PAGE), *finished = flag + 1, *overtook = flag + 2;
	uint32_t *waited = flag + 3;
	const struct aql_kernel *count = kernel_of(CONTEXT->module, "count");
	struct aql_grid_launch grid;

	aql_grid_launch_init(&grid);
	grid.queue = CONTEXT->queue;
	OK(aql_grid_launch(&grid, kernel_of(CONTEXT->module, "wait_for_flag"),
			   ARGS(&flag, &finished)));
	grid.barrier_bit = AQL_BARRIER_BIT_NONE;
	OK(aql_grid_launch(&grid, count, ARGS(&overtook)));
	grid.barrier_bit = AQL_BARRIER_BIT_WAIT;
	OK(aql_grid_launch(&grid, count, ARGS(&waited)));

	EXPECT_TRUE(eventually(peek(*overtook)));
	sleep_ns(A_MOMENT);
	EXPECT_EQ(0U, peek(*waited) + peek(*finished));
	poke(*flag, 1);
	OK(aql_queue_finish(CONTEXT->queue, SOON));
	EXPECT_EQ(2U, *waited + *finished);
}

TEST_F(launch, grid_past_32_bits_is_refused)
{
	uint32_t *counter = new_memory(CONTEXT, PAGE);
	struct aql_hip_launch hip = {
		kernel_of(CONTEXT->module, "count"), AQL_DIM3(16777220), AQL_DIM3(256),
		ARGS(&counter), 0, CONTEXT->queue, 0,
	};
	struct aql_signal *future = new_signal(CONTEXT, 1);
	struct aql_grid_launch grid = {
		hip.grid_dim, hip.block_dim, 0, 0, -1, hip.stream, &future, 0,
	};

	FAILS(aql_hip_launch(&hip), EINVAL, "grid_size_x would be 16777220 blocks of 256");
	FAILS(aql_grid_launch(&grid, hip.func, hip.args), EINVAL, "16777220 blocks");
	EXPECT_EQ(NULL, future);
	EXPECT_EQ(0U, aql_queue_amd(CONTEXT->queue)->write_dispatch_id);
}

TEST_F(launch, raw_grid_of_zero_is_rejected)
{
	union aql_packet packet = packet_of(CONTEXT,
					    launch_of(CONTEXT->module, "nothing", 1, 1, NULL));

	packet.dispatch.grid_size_x = 0;
	FAILS(aql_queue_submit(CONTEXT->queue, &packet, 1), variant->flags ? EINVAL : EPIPE,
	      "grid_size_x is 0");
}

TEST_F(launch, zero_blocks_is_a_barrier)
{
	uint32_t *counter = new_memory(CONTEXT, PAGE);
	struct aql_launch count = launch_of(CONTEXT->module, "count", 1, 1, ARGS(&counter));
	struct aql_signal *gate = close_gate(CONTEXT);

	OK(aql_launch(CONTEXT->queue, &count));
	count.grid.x = 0;
	count.flags = AQL_LAUNCH_BLOCKS;
	count.done = new_signal(CONTEXT, 1);
	OK(aql_launch(CONTEXT->queue, &count));

	FAILS(aql_signal_wait(count.done, NULL, aql_deadline(A_MOMENT)), ETIME,
	      "waiting on signal");
	OK(aql_signal_store(gate, 0));
	OK(aql_signal_wait(count.done, NULL, SOON));
	EXPECT_EQ(0, aql_signal_load(count.done));
	EXPECT_EQ(1U, *counter);
}

TEST_F(launch, refused_batch_sends_nothing)
{
	struct aql_launch batch[2];

	batch[0] = batch[1] = launch_of(CONTEXT->module, "nothing", 1, 1, NULL);
	batch[1].group.y = 1025;
	FAILS(aql_launch_batch(CONTEXT->queue, batch, 2), EINVAL,
	      "launch 1: cannot launch nothing");
	EXPECT_EQ(0U, aql_queue_amd(CONTEXT->queue)->write_dispatch_id);
}

/* Far more argument bytes than one chunk holds, first all waiting, then through a small ring. */
TEST_F(launch, arguments_live_until_their_kernel_has_run)
{
	enum { LAUNCHES = 2000 };
	static struct aql_launch batch[LAUNCHES];
	static uint32_t *places[LAUNCHES], values[LAUNCHES];
	static void *args[LAUNCHES][2];
	uint32_t *out = new_memory(CONTEXT, sizeof(values));
	struct aql_queue_options large = { .flags = variant->flags, .slots = 4096 };
	struct aql_queue *small = CONTEXT->queue;
	struct aql_signal *gate;

	for (uint32_t i = 0; i < LAUNCHES; i++) {
		places[i] = &out[i];
		values[i] = ~i;
		args[i][0] = (void *)&places[i];
		args[i][1] = &values[i];
		batch[i] = launch_of(CONTEXT->module, "store", 1, 1, args[i]);
		batch[i].flags = AQL_LAUNCH_ANY_ORDER;
	}
	OK(aql_queue_create(CONTEXT->device, &large, &CONTEXT->queue));
	gate = close_gate(CONTEXT);
	OK(aql_launch_batch(CONTEXT->queue, batch, LAUNCHES));
	OK(aql_signal_store(gate, 0));
	OK(aql_queue_finish(CONTEXT->queue, SOON));
	EXPECT_EQ(0, memcmp(values, out, sizeof(values)));

	memset(out, 0, sizeof(values));
	OK(aql_launch_batch(small, batch, LAUNCHES));
	OK(aql_queue_finish(small, SOON));
	EXPECT_EQ(0, memcmp(values, out, sizeof(values)));
}

TEST_F(launch, fault_is_explained)
{
	uint32_t *nowhere = new_memory(CONTEXT, PAGE);
	struct aql_launch count = launch_of(CONTEXT->module, "store", 1, 1,
					    ARGS(&nowhere, &nowhere));
	char words[64];

	snprintf(words, sizeof(words), "page fault: write to the page at %p", (void *)nowhere);
	OK(aql_vm_unmap(CONTEXT->device, (uintptr_t)nowhere, PAGE));
	count.done = new_signal(CONTEXT, 1);
	OK(aql_launch(CONTEXT->queue, &count));
	FAILS(aql_signal_wait(count.done, NULL, SOON), EIO, words);
	EXPECT_EQ(0, aql_free(CONTEXT->device, nowhere));
}

CONTEXT_FIXTURE(shapes, 0)

TEST_F(shapes, null_queue_is_the_default_and_future_completes)
{
	uint32_t *counter = new_memory(CONTEXT, PAGE);
	const struct aql_kernel *count = kernel_of(CONTEXT->module, "count");
	struct aql_grid_launch grid;
	struct aql_signal *future;
	struct aql_queue *queue;

	OK(aql_hip_launch(&(struct aql_hip_launch){ count, AQL_DIM3(1), AQL_DIM3(1), ARGS(&counter),
						    0, NULL, 0 }));
	aql_grid_launch_init(&grid);
	grid.completion_future = &future;
	OK(aql_grid_launch(&grid, count, ARGS(&counter)));
	OK(aql_signal_wait(future, NULL, SOON));
	EXPECT_EQ(2U, *counter);
	OK(aql_queue_default(CONTEXT->device, &queue));
	EXPECT_EQ(2U, aql_queue_amd(queue)->write_dispatch_id);
}

/* With one GPU, a second open stands in for the second: it has its own address space too. */
TEST_F(shapes, list_across_devices)
{
	struct context other, *contexts[] = { CONTEXT, &other };
	struct aql_hip_launch list[2];
	uint32_t *counters[2];
	void *args[2];

	ASSERT_TRUE(context_open(&other, 1, 0) || context_open(&other, 0, 0));
	for (int i = 0; i < 2; i++) {
		counters[i] = new_memory(contexts[i], PAGE);
		args[i] = (void *)&counters[i];
		list[i] = (struct aql_hip_launch){
			kernel_of(contexts[i]->module, "count"), AQL_DIM3(1), AQL_DIM3(1),
			&args[i], 0, contexts[i]->queue, 0,
		};
	}

	list[1].shared_mem = (1ULL << 32) + 16;
	FAILS(aql_hip_launch_multi(list, 2, 0), EINVAL, "launch 1");
	list[1].shared_mem = 0;
	list[1].stream = CONTEXT->queue;
	FAILS(aql_hip_launch_multi(list, 2, 0), EXDEV, "different devices");
	list[1].stream = NULL;
	FAILS(aql_hip_launch_multi(((struct aql_hip_launch[]){ list[0], list[0] }), 2, 0), EINVAL,
	      "same device");
	FAILS(aql_hip_launch_multi(list, 0, 0), EINVAL, "empty");
	FAILS(aql_hip_launch_multi(list, 2, 4), EINVAL, "flags");

	OK(aql_hip_launch_multi(list, 2, 0));
	EXPECT_EQ(1U, *counters[0]);
	EXPECT_EQ(1U, *counters[1]);

	/* Either wait would never end now. */
	close_gate(CONTEXT);
	OK(aql_hip_launch_multi(list, 2, AQL_HIP_NO_PRE_SYNC | AQL_HIP_NO_POST_SYNC));
	EXPECT_TRUE(eventually(peek(*counters[1]) == 2));
	EXPECT_EQ(1U, *counters[0]);
	aql_device_close(other.device);
}

TEST_HARNESS_MAIN
