// SPDX-License-Identifier: GPL-2.0-only
/* What good packets mean, and the settings of a queue that change how they run. */
#include "fixtures.h"

QUEUE_FIXTURE(packet);

TEST_F(packet, barrier_bit_waits_for_earlier_packets)
{
	struct gate *gate = queue_hold(self->queue, NULL);
	uint32_t *runs = gpu_alloc(self->gpu, sizeof(*runs));
	union aql_packet count = dispatch(self->gpu, "count", runs);
	struct aql_amd_signal *ordered;

	/* Completions may come in order, so only the kernel itself shows that it has overtaken. */
	queue_push(self->queue, without_barrier_bit(count));
	ordered = queue_submit(self->queue, count);
	EXPECT_TRUE(eventually(peek(*runs)));
	EXPECT_TRUE(signal_stays_pending(self->gpu, ordered));
	EXPECT_EQ(1, peek(*runs));
	poke(gate->open, 1);
	EXPECT_EQ(0, queue_wait(self->queue, ordered));
	EXPECT_EQ(2, *runs);
}

TEST_F(packet, fences_carry_data_from_kernel_to_kernel_to_host)
{
	struct buffer between = buffer_vram(self->gpu, PAGE);
	struct buffer out = buffer_new(self->gpu, PAGE, DRM_AQL_PLACEMENT_SYSTEM, 0,
				       DRM_AQL_MAP_WRITE);

	for (uint32_t scope = AQL_FENCE_AGENT; scope <= AQL_FENCE_SYSTEM; scope++) {
		uint16_t header = AQL_PACKET_DISPATCH | AQL_HEADER_BARRIER |
				  scope << AQL_HEADER_ACQUIRE_SHIFT |
				  scope << AQL_HEADER_RELEASE_SHIFT;

		queue_push(self->queue, with_header(dispatch(self->gpu, "fill", between.cpu, scope),
						    header));
		queue_push(self->queue,
			   with_header(dispatch(self->gpu, "copy", out.cpu, between.cpu), header));
		queue_push(self->queue,
			   with_header(dispatch(self->gpu, "nop"), AQL_PACKET_DISPATCH));
		ASSERT_EQ(0, queue_run(self->queue, barrier_on(NULL)));
		EXPECT_TRUE(is_filled(out.cpu, 64, scope));
	}
}

TEST_F(packet, barrier_orders_two_queues)
{
	struct queue *producer = queue_new(self->gpu, variant->mode);
	uint32_t *between = gpu_alloc(self->gpu, PAGE), *out = gpu_alloc(self->gpu, PAGE);
	struct gate *gate = queue_hold(producer, NULL);
	struct aql_amd_signal *made = queue_submit(producer,
						   dispatch(self->gpu, "fill", between, 9));
	struct aql_amd_signal *copied;

	queue_push(self->queue, barrier_on(made));
	copied = queue_submit(self->queue, dispatch(self->gpu, "copy", out, between));
	EXPECT_TRUE(signal_stays_pending(self->gpu, copied));
	poke(gate->open, 1);
	ASSERT_EQ(0, queue_wait(self->queue, copied));
	EXPECT_TRUE(is_filled(out, 64, 9));
}

TEST_F(packet, barrier_and_needs_all_five)
{
	struct aql_amd_signal *dependencies[AQL_BARRIER_DEPS], *done;
	union aql_packet barrier = barrier_on(NULL);

	for (int i = 0; i < AQL_BARRIER_DEPS; i++) {
		dependencies[i] = signal_new(self->gpu, i - 7);
		barrier.barrier.dep_signal[i] = address_of(dependencies[i]);
	}
	done = queue_submit(self->queue, barrier);
	for (int i = 0; i < AQL_BARRIER_DEPS; i++) {
		EXPECT_TRUE(signal_stays_pending(self->gpu, done));
		signal_store(self->gpu, dependencies[i], 0);
	}
	EXPECT_EQ(0, queue_wait(self->queue, done));
}

TEST_F(packet, barrier_or_needs_one_that_is_not_null)
{
	struct aql_amd_signal *never = signal_new(self->gpu, 1), *soon = signal_new(self->gpu, 1);
	union aql_packet barrier = { .barrier = {
		.header = AQL_PACKET_BARRIER_OR,
		.dep_signal = { address_of(never), 0, 0, address_of(soon) },
	} };
	struct aql_amd_signal *done = queue_submit(self->queue, barrier);

	EXPECT_TRUE(signal_stays_pending(self->gpu, done));
	signal_store(self->gpu, soon, 0);
	EXPECT_EQ(0, queue_wait(self->queue, done));
}

TEST_F(packet, partial_workgroups_in_three_dimensions)
{
	const uint32_t cells = 19 * 7 * 5;
	uint32_t *grid = gpu_alloc(self->gpu, 4 * PAGE);
	union aql_packet visit = dispatch(self->gpu, "visit", grid);
	struct aql_dispatch_packet *shape = &visit.dispatch;

	shape->setup = 3;
	shape->workgroup_size_x = 8;
	shape->workgroup_size_y = 4;
	shape->workgroup_size_z = 3;
	shape->grid_size_x = 19;
	shape->grid_size_y = 7;
	shape->grid_size_z = 5;
	ASSERT_EQ(0, queue_run(self->queue, visit));
	EXPECT_TRUE(is_filled(grid, cells, 1));
	EXPECT_TRUE(is_zero(grid + cells, 4 * PAGE - cells * sizeof(*grid)));
}

static struct drm_aql_clocks read_clocks(const struct gpu *gpu)
{
	struct drm_aql_clocks clocks = {};

	require_eq(0, gpu_query(gpu, DRM_AQL_QUERY_CLOCKS, &clocks, sizeof(clocks)));
	return clocks;
}

static int64_t ticks_to_ns(const struct gpu *gpu, uint64_t ticks)
{
	return (int64_t)(ticks * SEC / gpu->info.timestamp_hz);
}

TEST_F(packet, profiling_stamps_fit_the_correlated_clocks)
{
	struct aql_amd_signal *plain = queue_submit(self->queue, dispatch(self->gpu, "nop"));
	struct aql_amd_signal *timed;
	struct drm_aql_clocks before, running, after;
	int64_t start = now_ns(), by_cpu, by_gpu;
	struct gate *gate;

	ASSERT_EQ(0, queue_wait(self->queue, plain));
	EXPECT_EQ(0, plain->end_ts);

	self->queue->descriptor->queue_properties |= AQL_QUEUE_PROPERTY_PROFILING;
	before = read_clocks(self->gpu);
	gate = queue_hold(self->queue, &timed);
	sleep_ns(2 * A_MOMENT);
	running = read_clocks(self->gpu);
	poke(gate->open, 1);
	ASSERT_EQ(0, queue_wait(self->queue, timed));
	after = read_clocks(self->gpu);

	EXPECT_LE(before.gpu_ticks, timed->start_ts);
	EXPECT_LT(timed->start_ts, running.gpu_ticks);
	EXPECT_LE(running.gpu_ticks, timed->end_ts);
	EXPECT_LE(timed->end_ts, after.gpu_ticks);

	EXPECT_LE(start, (int64_t)before.monotonic_ns);
	EXPECT_LE((int64_t)after.monotonic_ns, now_ns());
	by_cpu = (int64_t)(after.monotonic_raw_ns - before.monotonic_raw_ns);
	by_gpu = ticks_to_ns(self->gpu, after.gpu_ticks - before.gpu_ticks);
	/* The crystals may differ by a little. */
	EXPECT_LE(llabs(by_gpu - by_cpu),
		  (int64_t)(before.uncertainty_ns + after.uncertainty_ns) + by_cpu / 50);
}

TEST_F(packet, priority_reaches_the_hardware)
{
	struct emu_counters before;
	struct queue *low;

	NEEDS_EMULATOR();
	NEEDS_ROOT();
	low = queue_new(self->gpu, variant->mode, .priority = DRM_AQL_PRIORITY_LOW);
	before = emu_counters(self->pci);
	ASSERT_TRUE(queue_works(low));
	ASSERT_TRUE(queue_works(self->queue));
	EXPECT_EQ(1, emu_since(self->pci, &before, "low_priority"));
	EXPECT_EQ(0, emu_since(self->pci, &before, "high_priority"));

	ASSERT_EQ(0, gpu_call(self->gpu, QUEUE_UPDATE, queue_update, low->id,
			      DRM_AQL_UPDATE_PRIORITY, .priority = DRM_AQL_PRIORITY_HIGH));
	ASSERT_TRUE(queue_works(low));
	EXPECT_EQ(1, emu_since(self->pci, &before, "low_priority"));
	EXPECT_EQ(1, emu_since(self->pci, &before, "high_priority"));
}

/* The fields of HW_ID1 that name a pair of compute units: engine, array and WGP. */
#define HW_ID_PAIR	0x1d3c00U
#define GROUPS		256

/* Allows one pair of compute units. Returns where workgroups then run, or -1 if that varies. */
static int64_t place_of_pair(const struct queue *queue, uint32_t pair)
{
	struct drm_aql_queue_update update = { queue->id, .flags = DRM_AQL_UPDATE_CU_MASK };
	uint32_t *places = gpu_alloc(queue->gpu, GROUPS * sizeof(*places));

	update.cu_mask[pair / 16] = 3U << pair % 16 * 2;
	require_eq(0, gpu_ioctl(queue->gpu, DRM_IOCTL_AQL_QUEUE_UPDATE, &update));
	require_eq(0, queue_run(queue, with_grid(dispatch(queue->gpu, "locate", places),
						 GROUPS * 64)));
	for (int i = 1; i < GROUPS; i++) {
		if ((places[i] ^ places[0]) & HW_ID_PAIR)
			return -1;
	}
	return places[0] & HW_ID_PAIR;
}

TEST_F(packet, cu_mask_confines_waves)
{
	int64_t places[DRM_AQL_CU_MASK_WORDS * 16];

	for (uint32_t pair = 0; pair < self->gpu->info.compute_units / 2; pair++) {
		places[pair] = place_of_pair(self->queue, pair);
		EXPECT_NE(-1, places[pair]);
		for (uint32_t other = 0; other < pair; other++)
			EXPECT_NE(places[other], places[pair]);
	}
}

TEST_F(packet, pause_lets_running_packets_finish_and_holds_the_rest)
{
	uint32_t *runs = gpu_alloc(self->gpu, sizeof(*runs));
	struct aql_amd_signal *running, *held;
	struct gate *gate = queue_hold(self->queue, &running);

	queue_submit(self->queue, dispatch(self->gpu, "count", runs));
	ASSERT_EQ(0, queue_update(self->queue, DRM_AQL_UPDATE_PAUSE));
	held = queue_submit(self->queue, dispatch(self->gpu, "count", runs));
	poke(gate->open, 1);
	EXPECT_EQ(0, queue_wait(self->queue, running));
	EXPECT_TRUE(signal_stays_pending(self->gpu, held));
	EXPECT_EQ(0, peek(*runs));
	EXPECT_EQ(DRM_AQL_QUEUE_PAUSED, queue_status(self->queue).state);

	ASSERT_EQ(0, queue_update(self->queue, DRM_AQL_UPDATE_RESUME));
	EXPECT_EQ(0, queue_wait(self->queue, held));
	EXPECT_EQ(2, *runs);
}

TEST_F(packet, vendor_packet_runs_pm4)
{
	uint32_t *word = gpu_alloc(self->gpu, sizeof(*word));

	ASSERT_EQ(0, queue_run(self->queue, pm4_write(self->gpu, address_of(word), 0x9314)));
	EXPECT_EQ(0x9314, *word);
}

TEST_F(packet, trap_enters_the_handler_of_the_file)
{
	uint32_t *trap_id = buffer_shared(self->gpu, PAGE).cpu;
	struct queue *queue;

	ASSERT_EQ(0, queue_destroy(self->queue));
	ASSERT_EQ(0, gpu_set_param(self->gpu, DRM_AQL_VM_TRAP_HANDLER,
				   address_of(code_symbol(self->gpu, "trap_handler"))));
	ASSERT_EQ(0, gpu_set_param(self->gpu, DRM_AQL_VM_TRAP_MEMORY, address_of(trap_id)));
	queue = queue_new(self->gpu, variant->mode);
	EXPECT_EQ(0, queue_run(queue, dispatch(self->gpu, "trap")));
	EXPECT_EQ(2, *trap_id);
}

TEST_F(packet, new_code_runs_after_a_sync)
{
	uint32_t *out = gpu_alloc(self->gpu, 64 * sizeof(*out));
	union aql_packet fill = dispatch(self->gpu, "fill", out, 1);

	ASSERT_TRUE(queue_works(self->queue));
	/* The kernel "nop" is one instruction. */
	memcpy(code_symbol(self->gpu, "fill"), code_symbol(self->gpu, "nop"), 4);
	vm_sync(self->gpu, DRM_AQL_BIND_SYNC_CODE);
	ASSERT_EQ(0, queue_run(self->queue, fill));
	EXPECT_TRUE(is_zero(out, 64 * sizeof(*out)));
}

/* Does what a runtime's scratch handler does, and returns whether the dispatch then ran. */
static bool stalls_then_runs(const struct queue *queue, struct aql_amd_signal *inactive,
			     uint32_t lane_bytes)
{
	uint32_t *out = gpu_alloc(queue->gpu, 1024 * sizeof(*out));
	union aql_packet fill = with_grid(dispatch(queue->gpu, "through_scratch", out, 3), 1024);
	const struct aql_dispatch_packet *stalled;
	struct drm_aql_queue_status status;
	struct aql_amd_signal *done;

	fill.dispatch.private_segment_size = lane_bytes;
	done = queue_submit(queue, fill);
	require_eq(0, wait_condition(queue->gpu, inactive->event_id, DRM_AQL_CONDITION_NE, 0,
				     PATIENCE));
	require(inactive->value & AQL_INACTIVE_SCRATCH_WAVE32);
	require(signal_stays_pending(queue->gpu, done));

	status = queue_status(queue);
	require_eq(DRM_AQL_QUEUE_RUNNING, status.state);
	require_eq(DRM_AQL_WAITS_FOR_SCRATCH, status.waits_for);
	require_eq(address_of(inactive), status.wait_address);

	stalled = &queue->ring[queue->descriptor->read_dispatch_id % queue->slots].dispatch;
	require_eq(AQL_PACKET_DISPATCH, stalled->header & AQL_HEADER_TYPE);
	require_eq(lane_bytes, stalled->private_segment_size);
	queue_give_scratch(queue, lane_bytes);
	signal_store(queue->gpu, inactive, 0);
	return !queue_wait(queue, done) && is_filled(out, 1024, 3);
}

TEST_F(packet, scratch_stall_and_retry_also_after_the_ring_has_wrapped)
{
	struct aql_amd_signal *inactive = signal_new(self->gpu, 0);
	struct aql_amd_signal *left = signal_new(self->gpu, 3L * RING_SLOTS);
	union aql_packet fits = dispatch(self->gpu, "through_scratch", gpu_alloc(self->gpu, PAGE));

	self->queue->descriptor->queue_inactive_signal = address_of(inactive);
	ASSERT_TRUE(stalls_then_runs(self->queue, inactive, 256));

	for (int i = 0; i < 3 * RING_SLOTS; i++) {
		ASSERT_EQ(0, queue_send(self->queue, with_signal(fits, left)));
	}
	ASSERT_EQ(0, queue_wait(self->queue, left));
	EXPECT_TRUE(stalls_then_runs(self->queue, inactive, 1024));
	EXPECT_EQ(0, left->value);
}

/* Such packets keep their type in the caller's ring, and must not be taken for new ones. */
TEST_F(packet, spent_scratch_packets_are_not_replayed)
{
	uint32_t *runs = gpu_alloc(self->gpu, sizeof(*runs));
	union aql_packet count = dispatch(self->gpu, "count", runs);

	count.dispatch.private_segment_size = 16;
	queue_give_scratch(self->queue, 16);
	for (int i = 1; i < RING_SLOTS; i++)
		queue_push(self->queue, count);
	ASSERT_EQ(0, queue_run(self->queue, count));

	ASSERT_EQ(0, queue_ring(self->queue, queue_reserve(self->queue)));
	sleep_ns(A_MOMENT);
	EXPECT_EQ(DRM_AQL_WAITS_FOR_HEADER, queue_status(self->queue).waits_for);
	EXPECT_EQ(DRM_AQL_QUEUE_RUNNING, queue_status(self->queue).state);
	EXPECT_EQ(RING_SLOTS, peek(*runs));
}

TEST_HARNESS_MAIN
