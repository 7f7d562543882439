// SPDX-License-Identifier: GPL-2.0-only
/* Each rung of recovery: that it is reached, that it is the last, and whom it costs what. */
#include "clients.h"

DISRUPTIVE_FIXTURE(recovery);

static void require_rung(const char *pci, const struct emu_counters *before, enum rung rung)
{
	require(emu_since(pci, before, "wave_resets") > 0);
	require_eq(rung >= ENGINE_RESET, emu_since(pci, before, "mec_resets") > 0);
	require_eq(rung == FULL_RESET, emu_since(pci, before, "resets"));
}

static void require_lost(const struct gpu *gpu, uint32_t state, uint32_t lost)
{
	require(eventually(gpu_status(gpu).state != DRM_AQL_VM_OK));
	require_eq(state, gpu_status(gpu).state);
	require(eventually(gpu_status(gpu).lost == lost));
}

/* Opens the gate once the emulator's @counter has moved on. */
static pid_t open_gate_after(const char *pci, const char *counter, struct gate *gate)
{
	uint64_t before = emu_counter(pci, counter);
	pid_t child = spawn();

	if (!child) {
		require(eventually(emu_counter(pci, counter) > before));
		poke(gate->open, 1);
		_exit(0);
	}
	return child;
}

TEST_F(recovery, kernel_that_ends_in_time_is_drained)
{
	struct queue *queue = queue_new(self->gpu, DRM_AQL_QUEUE_CHECKED);
	struct aql_amd_signal *done;
	struct gate *gate = queue_hold(queue, &done);
	struct emu_counters before = emu_settle(self->pci);
	pid_t opener = open_gate_after(self->pci, "mmio_writes", gate);

	parameter_set(DRAIN_TIMEOUT, PATIENCE / MSEC);
	ASSERT_EQ(0, queue_destroy(queue));
	EXPECT_EQ(0, peek(done->value));
	EXPECT_EQ(0, emu_since(self->pci, &before, "wave_resets"));
	EXPECT_EQ(0, reap(opener));
}

TEST_F(recovery, wave_reset_costs_only_the_queue)
{
	struct client *bystander = client_start(self->pci);
	struct emu_counters before = emu_counters(self->pci);
	struct aql_amd_signal *done;
	struct gate *gate = queue_hold(bystander->checked, &done);

	shorten_drain_timeout();
	force_recovery(self->gpu, WAVE_RESET);
	require_rung(self->pci, &before, WAVE_RESET);

	EXPECT_EQ(DRM_AQL_VM_OK, gpu_status(self->gpu).state);
	EXPECT_TRUE(queue_works(queue_new(self->gpu, DRM_AQL_QUEUE_CHECKED)));
	EXPECT_EQ(1, peek(done->value));
	poke(gate->open, 1);
	EXPECT_EQ(0, queue_wait(bystander->checked, done));
	client_finish(bystander);
}

TEST_F(recovery, dequeue_that_never_ends_is_cut_short)
{
	struct client *bystander = client_start(self->pci);
	struct queue *queue = queue_new(self->gpu, DRM_AQL_QUEUE_DIRECT);
	struct emu_counters before = emu_counters(self->pci);

	ASSERT_TRUE(queue_works(queue));
	shorten_drain_timeout();
	emu_request(self->pci, "inject dequeue_hang");
	ASSERT_EQ(0, queue_destroy(queue));
	emu_request(self->pci, "clear dequeue_hang");

	require_rung(self->pci, &before, WAVE_RESET);
	EXPECT_TRUE(queue_works(queue_new(self->gpu, DRM_AQL_QUEUE_DIRECT)));
	client_finish(bystander);
}

TEST_F(recovery, engine_reset_spares_idle_and_blocked_queues)
{
	struct client *bystander = client_start(self->pci);
	struct emu_counters before = emu_counters(self->pci);
	struct aql_amd_signal *dependency = signal_new(bystander->gpu, 1);
	struct aql_amd_signal *done = queue_submit(bystander->direct, barrier_on(dependency));

	force_recovery(self->gpu, ENGINE_RESET);
	require_lost(self->gpu, DRM_AQL_VM_RESET_GUILTY, 0);
	require_rung(self->pci, &before, ENGINE_RESET);

	EXPECT_EQ(1, peek(done->value));
	signal_store(bystander->gpu, dependency, 0);
	EXPECT_EQ(0, queue_wait(bystander->direct, done));
	client_finish(bystander);
	EXPECT_TRUE(device_works(self->pci));
}

TEST_F(recovery, engine_reset_waits_for_a_running_bystander)
{
	struct client *bystander = client_start(self->pci);
	struct gpu *gpu = bystander->gpu;
	uint32_t *count = gpu_alloc(gpu, sizeof(*count));
	struct gate *gate = queue_hold(bystander->checked, NULL);
	struct aql_amd_signal *last =
		queue_submit(bystander->checked, dispatch(gpu, "count", count));
	struct emu_counters before = emu_counters(self->pci);
	/* The bystander's idle queue is the first to leave, once the reset is being prepared. */
	pid_t opener = open_gate_after(self->pci, "dequeues", gate);

	parameter_set(DRAIN_TIMEOUT, 3000);
	force_recovery(self->gpu, ENGINE_RESET);
	require_rung(self->pci, &before, ENGINE_RESET);

	EXPECT_EQ(0, reap(opener));
	EXPECT_EQ(0, queue_wait(bystander->checked, last));
	EXPECT_EQ(1, *count);
	client_finish(bystander);
}

TEST_F(recovery, engine_reset_takes_an_endless_bystander_but_not_its_vram)
{
	struct client *bystander = client_start(self->pci);
	struct emu_counters before = emu_counters(self->pci);
	struct aql_amd_signal *done;

	queue_hold(bystander->checked, &done);
	force_recovery(self->gpu, ENGINE_RESET);
	require_lost(self->gpu, DRM_AQL_VM_RESET_GUILTY, 0);
	require_lost(bystander->gpu, DRM_AQL_VM_RESET_INNOCENT, 0);
	require_rung(self->pci, &before, ENGINE_RESET);

	client_expect_woken(bystander, -EIO);
	EXPECT_EQ(1, peek(done->value));
	EXPECT_EQ(DRM_AQL_QUEUE_LOST, queue_status(bystander->direct).state);
	EXPECT_TRUE(is_filled(bystander->vram.cpu, PATTERN_WORDS, PATTERN));
	client_close(bystander);
	EXPECT_TRUE(device_works(self->pci));
}

TEST_F(recovery, full_reset_loses_every_file)
{
	uint64_t vram_free = gpu_memory(self->gpu).vram_free;
	struct gpu *guilty = device_open(self->pci), *unused = device_open(self->pci);
	struct client *bystander = client_start(self->pci);
	struct emu_counters before = emu_counters(self->pci);

	force_recovery(guilty, FULL_RESET);
	require_lost(guilty, DRM_AQL_VM_RESET_GUILTY, DRM_AQL_LOST_VRAM);
	require_lost(bystander->gpu, DRM_AQL_VM_RESET_INNOCENT, DRM_AQL_LOST_VRAM);
	require_lost(unused, DRM_AQL_VM_RESET_INNOCENT, DRM_AQL_LOST_VRAM);

	/* The lost files are still open. */
	EXPECT_TRUE(device_works(self->pci));
	require_rung(self->pci, &before, FULL_RESET);
	EXPECT_EQ(DRM_AQL_QUEUE_LOST, queue_status(bystander->checked).state);

	client_mourn(bystander, -EIO);
	gpu_close(guilty);
	gpu_close(unused);
	EXPECT_TRUE(eventually(gpu_memory(self->gpu).vram_free == vram_free));
}

/* Its doorbells and VRAM may be the very ones that a new file gets. */
TEST_F(recovery, reset_through_sysfs_loses_every_file_and_new_ones_work)
{
	struct client *bystander = client_start(self->pci);

	ASSERT_TRUE(device_reset(self->pci));
	EXPECT_EQ(DRM_AQL_VM_RESET_INNOCENT, gpu_status(bystander->gpu).state);
	client_mourn(bystander, -EIO);
	EXPECT_TRUE(device_works(self->pci));
}

TEST_F(recovery, lost_file_cannot_touch_a_new_one)
{
	struct client *old = client_start(self->pci), *new;

	force_recovery(self->gpu, FULL_RESET);
	require_lost(old->gpu, DRM_AQL_VM_RESET_INNOCENT, DRM_AQL_LOST_VRAM);
	new = client_start(self->pci);
	client_mourn(old, -EIO);
	client_finish(new);
}

TEST_F(recovery, reset_withdraws_the_flush_page)
{
	volatile uint32_t *flush = gpu_flush_page(self->gpu);

	*flush = 0;
	ASSERT_TRUE(device_reset(self->pci));
	/* Only memory reads back what was stored. */
	flush[7] = 42;
	EXPECT_EQ(42, flush[7]);
}

TEST_F(recovery, reset_leaves_a_dump)
{
	struct emu_counters before = emu_counters(self->pci);
	char *dump = NULL;

	force_recovery(self->gpu, ENGINE_RESET);
	require_rung(self->pci, &before, ENGINE_RESET);
	ASSERT_TRUE(eventually((dump = coredump_take(self->pci))));
	EXPECT_EQ(dump, strstr(dump, "aql devcoredump\n"));
	EXPECT_EQ(1, count_matches(dump, "\nreason: "));
	EXPECT_LE(1, count_matches(dump, "CP_HQD_ACTIVE"));
	EXPECT_EQ(1, count_matches(dump, "\nclient: "));
	EXPECT_EQ(1, count_matches(dump, "\naql-queue-"));
	EXPECT_LE(1, count_matches(dump, "\npacket 0: "));
	free(dump);
}

/* A new trap handler takes the VMID away, and an unbind would need no flush if that had worked. */
TEST_F(recovery, unbind_behind_a_failed_flush_waits_for_the_halt)
{
	struct queue *queue = queue_new(self->gpu, DRM_AQL_QUEUE_CHECKED);
	struct buffer buffer = buffer_shared(self->gpu, PAGE);
	struct emu_counters before;
	pid_t setter;

	ASSERT_TRUE(queue_works(queue));
	ASSERT_EQ(0, queue_destroy(queue));
	before = emu_counters(self->pci);
	emu_request(self->pci, "inject tlb_no_ack");
	setter = spawn();
	if (!setter) {
		require_eq(-EIO, gpu_set_param(self->gpu, DRM_AQL_VM_TRAP_HANDLER, SPARE_ADDRESS));
		_exit(0);
	}
	ASSERT_TRUE(eventually(emu_since(self->pci, &before, "tlb_flushes")));
	emu_request(self->pci, "clear all");

	EXPECT_EQ(-EIO, vm_unmap(self->gpu, buffer.address, buffer.size));
	EXPECT_EQ(0, reap(setter));
	EXPECT_TRUE(device_works(self->pci));
}

/* A block that stops answering for a while. */
DISRUPTIVE_FIXTURE(silence);

FIXTURE_VARIANT(silence) {
	const char *fault;
	/* When this counter moves, it is too late for the call but not yet for the new boot. */
	const char *ends_with;
};

FIXTURE_VARIANT_ADD(silence, tlb) { "tlb_no_ack", "tlb_flushes" };
FIXTURE_VARIANT_ADD(silence, sdma) { "sdma_silent", "resets" };

TEST_F(silence, ends_in_a_full_reset)
{
	struct client *bystander = client_start(self->pci);
	struct buffer buffer = buffer_shared(self->gpu, PAGE);
	struct emu_counters before;
	pid_t healer;

	ASSERT_TRUE(queue_works(queue_new(self->gpu, DRM_AQL_QUEUE_CHECKED)));
	before = emu_counters(self->pci);
	emu_request(self->pci, "inject %s", variant->fault);
	healer = spawn();
	if (!healer) {
		require(eventually(emu_since(self->pci, &before, variant->ends_with)));
		emu_request(self->pci, "clear all");
		_exit(0);
	}

	EXPECT_EQ(-EIO, vm_unmap(self->gpu, buffer.address, buffer.size));
	EXPECT_EQ(0, reap(healer));
	require_lost(self->gpu, DRM_AQL_VM_RESET_INNOCENT, DRM_AQL_LOST_VRAM);
	client_mourn(bystander, -EIO);
	EXPECT_TRUE(device_works(self->pci));
	EXPECT_EQ(1, emu_since(self->pci, &before, "resets"));
}

TEST_HARNESS_MAIN
