// SPDX-License-Identifier: GPL-2.0-only
/* Running kernels are interrupted for others, come back unharmed, and cost only their owner. */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

#include "churn.h"
#include "fixtures.h"
#include "neighbour.h"

/* What the driver allows for a save, and for a queue that is in the way and cannot be saved. */
#define SAVE_TIMEOUT	SEC
#define SAVE_PATIENCE	(5 * SEC)

FIXTURE_WITH_GPU(save);

FIXTURE_SETUP(save)
{
	self->gpu = gpu_open_if_bound();
	NEEDS(self->gpu, "a device that is bound to the aql driver");
	machine_save(&self->machine, self->gpu);
	self->pci = self->machine.pci_name;
	NEEDS_WAVE_SAVE();
	self->queue = queue_new(self->gpu, DRM_AQL_QUEUE_DIRECT);
}

FIXTURE_TEARDOWN_PARENT(save)
{
	machine_restore(&self->machine);
}

static bool is_saved(const struct queue *queue)
{
	return queue_status(queue).status & DRM_AQL_STATUS_SAVED;
}

/* Starts a neighbour, whose turn lasts until the slice is short again. */
static struct neighbour *keep_saved(const struct queue *queue)
{
	struct neighbour *neighbour = neighbour_start();

	do {
		require(parameter_set(SLICE, 25));
		require(eventually(is_saved(queue)));
		suspend_turns();
		sleep_ns(A_MOMENT);
	} while (!is_saved(queue));
	return neighbour;
}

static int64_t system_kib(const struct gpu *gpu)
{
	return gpu_fdinfo_number(gpu, "drm-total-system:") / KIB;
}

static struct queue *queue_with_area(struct gpu *gpu, struct buffer area)
{
	return queue_new(gpu, DRM_AQL_QUEUE_DIRECT, .flags = DRM_AQL_QUEUE_SAVE_AREA,
			 .save_area_address = area.address, .save_area_bytes = area.size);
}

TEST_F(save, newcomer_runs_beside_endless_kernels_in_every_slot)
{
	uint32_t count = self->gpu->limits.resident_queues;
	struct neighbour *neighbours[64];

	for (uint32_t i = 0; i < count; i++)
		neighbours[i] = neighbour_start();
	EXPECT_TRUE(queue_works(queue_new(gpu_open(), DRM_AQL_QUEUE_CHECKED)));
	for (uint32_t i = 0; i < count; i++)
		EXPECT_TRUE(neighbour_finish(neighbours[i]));
}

TEST_F(save, newcomer_runs_beside_a_kernel_that_fills_the_chip)
{
	struct neighbour *hog = neighbour_start(.fills_chip = true);

	EXPECT_TRUE(queue_works(self->queue));
	EXPECT_TRUE(neighbour_finish(hog));
}

TEST_F(save, queue_that_claims_to_be_idle_gives_way_too)
{
	struct neighbour *hog = neighbour_start(.fills_chip = true, .lies = true);

	sleep_ns(A_MOMENT);
	EXPECT_TRUE(queue_works(self->queue));
	EXPECT_TRUE(neighbour_finish(hog));
}

/* As streams in hipStreamWaitValue32 do. */
TEST_F(save, more_waiting_kernels_than_slots_are_released_by_one_more)
{
	struct gate *gate = gpu_alloc(self->gpu, sizeof(*gate));
	uint32_t count = self->gpu->limits.resident_queues + 1;
	struct aql_amd_signal *left = signal_new(self->gpu, count);

	for (uint32_t i = 0; i < count; i++)
		queue_send(queue_new(self->gpu, DRM_AQL_QUEUE_CHECKED),
			   with_signal(dispatch(self->gpu, "hold", gate), left));
	EXPECT_EQ(0, queue_run(self->queue, dispatch(self->gpu, "count", &gate->open)));
	EXPECT_EQ(0, signal_wait(self->gpu, left));
}

TEST_F(save, client_alone_is_never_interrupted)
{
	struct queue *second = queue_new(gpu_open(), DRM_AQL_QUEUE_DIRECT);
	struct aql_amd_signal *done;
	struct emu_counters before;
	struct gate *gates[2];
	int64_t memory;

	NEEDS_EMULATOR();
	gates[0] = queue_hold(self->queue, &done);
	memory = system_kib(self->gpu);
	before = emu_counters(self->pci);
	sleep_ns(8 * self->gpu->limits.slice_ns);
	EXPECT_EQ(0, emu_since(self->pci, &before, "mmio_reads"));
	EXPECT_EQ(0, emu_since(self->pci, &before, "mmio_writes"));

	/* Nor by another of its own files. */
	gates[1] = queue_hold(second, NULL);
	sleep_ns(8 * self->gpu->limits.slice_ns);
	EXPECT_EQ(0, emu_since(self->pci, &before, "dequeues"));
	EXPECT_EQ(memory, system_kib(self->gpu));
	poke(gates[0]->open, 1);
	poke(gates[1]->open, 1);
	EXPECT_EQ(0, queue_wait(self->queue, done));
}

static bool has_lazy_areas(const char *pci)
{
	return !emu_lacks(pci, "drain_withdraws") && !emu_lacks(pci, "drain_spares_area");
}

TEST_F(save, new_queue_has_its_area_only_if_the_card_needs_that)
{
	int64_t before = system_kib(self->gpu), area = self->gpu->limits.save_area_bytes / KIB;
	struct queue *queue;

	NEEDS_EMULATOR();
	queue = queue_new(self->gpu, DRM_AQL_QUEUE_DIRECT);
	EXPECT_EQ(!has_lazy_areas(self->pci), system_kib(self->gpu) - before >= area);
	EXPECT_TRUE(queue_works(queue));
	EXPECT_EQ(0, queue_destroy(queue));
	EXPECT_LT(system_kib(self->gpu) - before, area);
	EXPECT_EQ(DRM_AQL_VM_OK, gpu_status(self->gpu).state);
}

TEST_F(save, queue_gets_its_area_at_the_first_save_and_its_creator_pays)
{
	int64_t area = self->gpu->limits.save_area_bytes, before, charged;
	struct neighbour *neighbour;
	struct aql_amd_signal *done;
	pid_t child;

	NEEDS(has_lazy_areas(self->pci), "a card that allows lazy save areas");
	NEEDS_CGROUP();
	/* It is the queue that counts, and not the file. */
	child = spawn();
	if (!child) {
		struct queue *queue;
		struct gate *gate;

		cgroup_enter("max");
		queue = queue_new(self->gpu, DRM_AQL_QUEUE_DIRECT);
		gate = queue_hold(queue, &done);
		before = system_kib(self->gpu);
		charged = cgroup_number("memory.stat", "\nshmem ");
		neighbour = neighbour_start();
		require(eventually(is_saved(queue)));
		TH_LOG("the first save takes %jd KiB", (intmax_t)system_kib(self->gpu) - before);
		require_eq(area / KIB, system_kib(self->gpu) - before);
		require(neighbour_finish(neighbour));
		require(eventually(cgroup_number("memory.stat", "\nshmem ") - charged > area / 2));

		poke(gate->open, 1);
		require_eq(0, queue_wait(queue, done));
		require_eq(0, queue_destroy(queue));
		require_eq(before, system_kib(self->gpu));
		_exit(0);
	}
	EXPECT_EQ(0, reap(child));
	EXPECT_TRUE(cgroup_remove());
}

TEST_F(save, area_of_the_client_is_checked)
{
	uint64_t least = self->gpu->limits.min_save_area_bytes;
	struct buffer area = buffer_shared(self->gpu, least);
	struct buffer read_only = buffer_new(self->gpu, least, DRM_AQL_PLACEMENT_SYSTEM, 0, 0);
	const struct {
		uint32_t flags;
		uint64_t address, bytes;
		int result;
	} cases[] = {
		{ 0, area.address, 0, -EINVAL },
		{ 0, 0, least, -EINVAL },
		{ DRM_AQL_QUEUE_SAVE_AREA, area.address, least - PAGE, -EINVAL },
		{ DRM_AQL_QUEUE_SAVE_AREA, area.address + 256, least, -EINVAL },
		{ DRM_AQL_QUEUE_SAVE_AREA, area.address, -PAGE, -EINVAL },
		{ DRM_AQL_QUEUE_SAVE_AREA, SPARE_ADDRESS, least, -ENXIO },
		{ DRM_AQL_QUEUE_SAVE_AREA, self->gpu->limits.reserved_start, least, -ENXIO },
		{ DRM_AQL_QUEUE_SAVE_AREA, read_only.address, least, -ENXIO },
		{ DRM_AQL_QUEUE_SAVE_AREA, area.address, least, 0 },
	};
	struct drm_aql_queue_create args = { .mode = DRM_AQL_QUEUE_DIRECT };

	queue_prepare(self->gpu, &args);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		args.flags = cases[i].flags;
		args.save_area_address = cases[i].address;
		args.save_area_bytes = cases[i].bytes;
		EXPECT_EQ(cases[i].result, gpu_ioctl(self->gpu, DRM_IOCTL_AQL_QUEUE_CREATE, &args))
			TH_LOG("case %zu", i);
	}
}

/* The change stops the address space, and by the time that it returns no wave is left. */
TEST_F(save, change_to_a_user_pointer_saves_waves_to_the_area_of_the_client)
{
	struct buffer area = buffer_shared(self->gpu, self->gpu->limits.save_area_bytes);
	void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct queue *queue = queue_with_area(self->gpu, area);
	struct aql_amd_signal *done;
	struct gate *gate = queue_hold(queue, &done);
	uint32_t handle;
	int64_t memory;

	/* The user pointer would give this one an area of the driver's. */
	ASSERT_EQ(0, queue_destroy(self->queue));
	memory = system_kib(self->gpu);
	ASSERT_EQ(0, gem_userptr(self->gpu, page, PAGE, 0, &handle));
	ASSERT_EQ(0, vm_map(self->gpu, SPARE_ADDRESS, handle, PAGE, 0));
	EXPECT_TRUE(is_zero(area.cpu, 16 * PAGE));
	ASSERT_EQ(0, madvise(page, PAGE, MADV_DONTNEED));
	EXPECT_FALSE(is_zero(area.cpu, 16 * PAGE));
	EXPECT_TRUE(is_zero(area.cpu, 40));

	poke(gate->open, 1);
	EXPECT_EQ(0, queue_wait(queue, done));
	EXPECT_EQ(memory, system_kib(self->gpu));
}

/* A neighbour needs the card. Only the file of @gpu may suffer for that. */
static void expect_lost_to_a_neighbour(struct gpu *gpu, uint32_t state)
{
	struct emu_counters before = emu_counters(gpu->pci_name);
	struct neighbour *neighbour = neighbour_start();
	int64_t start = now_ns();

	require(eventually(gpu_status(gpu).state != DRM_AQL_VM_OK));
	fprintf(stderr, "# lost after %jd ms\n", (intmax_t)((now_ns() - start) / MSEC));
	require(now_ns() - start < 4 * SAVE_TIMEOUT);
	require_eq(state, gpu_status(gpu).state);
	require(neighbour_finish(neighbour));
	require_eq(0, emu_since(gpu->pci_name, &before, "resets"));
	require_eq(0, emu_since(gpu->pci_name, &before, "mec_resets"));
}

TEST_F(save, wave_that_stays_in_its_trap_handler_loses_only_its_file)
{
	struct gpu *gpu = gpu_open();
	uint32_t *trapped = buffer_shared(gpu, PAGE).cpu;

	NEEDS_EMULATOR();
	ASSERT_EQ(0, gpu_set_param(gpu, DRM_AQL_VM_TRAP_HANDLER,
				   address_of(code_symbol(gpu, "endless_trap_handler"))));
	ASSERT_EQ(0, gpu_set_param(gpu, DRM_AQL_VM_TRAP_MEMORY, address_of(trapped)));
	queue_submit(queue_new(gpu, DRM_AQL_QUEUE_DIRECT), dispatch(gpu, "trap"));
	ASSERT_TRUE(eventually(peek(*trapped)));

	expect_lost_to_a_neighbour(gpu, DRM_AQL_VM_SAVE_FAILED);
	EXPECT_TRUE(queue_works(self->queue));
}

TEST_F(save, full_area_loses_only_its_file)
{
	struct gpu *gpu = gpu_open();
	struct queue *queue;
	struct gate *gate;

	NEEDS_EMULATOR();
	emu_request(self->pci, "undefined allow");
	queue = queue_with_area(gpu, buffer_shared(gpu, gpu->limits.min_save_area_bytes));
	gate = gpu_alloc(gpu, sizeof(*gate));
	queue_submit(queue, with_grid(dispatch(gpu, "hold", gate), 1024));
	ASSERT_TRUE(eventually(peek(gate->arrived)));

	expect_lost_to_a_neighbour(gpu, DRM_AQL_VM_SAVE_FAILED);
	EXPECT_TRUE(queue_works(self->queue));
}

TEST_F(save, unmapped_area_loses_only_its_file)
{
	struct gpu *gpu = gpu_open();
	struct buffer area = buffer_shared(gpu, MIB);

	NEEDS_EMULATOR();
	queue_hold(queue_with_area(gpu, area), NULL);
	ASSERT_EQ(0, vm_unmap(gpu, area.address, area.size));

	expect_lost_to_a_neighbour(gpu, DRM_AQL_VM_PAGE_FAULT);
	EXPECT_TRUE(queue_works(self->queue));
}

TEST_F(save, paused_queue_finishes_its_saved_kernel)
{
	struct aql_amd_signal *done;
	struct neighbour *neighbour;
	struct gate *gate;

	NEEDS_ROOT();
	gate = queue_hold(self->queue, &done);
	neighbour = keep_saved(self->queue);
	ASSERT_EQ(0, queue_update(self->queue, DRM_AQL_UPDATE_PAUSE));
	poke(gate->open, 1);
	EXPECT_TRUE(signal_stays_pending(self->gpu, done));

	ASSERT_TRUE(parameter_set(SLICE, self->machine.slice_ms));
	EXPECT_EQ(0, queue_wait(self->queue, done));
	EXPECT_TRUE(eventually(!queue_status(self->queue).status));
	EXPECT_TRUE(neighbour_finish(neighbour));
}

TEST_F(save, paused_kernel_gives_way_and_is_lost_only_if_its_drain_is_final)
{
	struct neighbour *neighbour;
	struct aql_amd_signal *done;
	struct gate *gate;
	int64_t start;

	NEEDS_EMULATOR();
	gate = queue_hold(self->queue, &done);
	ASSERT_EQ(0, queue_update(self->queue, DRM_AQL_UPDATE_PAUSE));
	start = now_ns();
	neighbour = neighbour_start();

	if (emu_lacks(self->pci, "drain_withdraws")) {
		ASSERT_TRUE(eventually(gpu_status(self->gpu).state == DRM_AQL_VM_SAVE_FAILED));
		EXPECT_GE(now_ns() - start, SAVE_PATIENCE);
	} else {
		ASSERT_TRUE(eventually(is_saved(self->queue)));
		poke(gate->open, 1);
		EXPECT_EQ(0, queue_wait(self->queue, done));
	}
	EXPECT_TRUE(neighbour_finish(neighbour));
}

TEST_F(save, destroyed_queue_does_not_wait_for_its_turn)
{
	struct aql_amd_signal *done;
	struct neighbour *neighbour;

	NEEDS_ROOT();
	shorten_drain_timeout();
	queue_hold(self->queue, &done);
	neighbour = keep_saved(self->queue);
	EXPECT_EQ(0, queue_destroy(self->queue));
	EXPECT_EQ(1, peek(done->value));
	EXPECT_TRUE(neighbour_finish(neighbour));
}

TEST_F(save, deadline_adds_up_the_turns_of_a_kernel)
{
	struct neighbour *neighbour = neighbour_start();
	struct aql_amd_signal *done;

	queue_hold(self->queue, &done);
	ASSERT_EQ(0, queue_set_deadline(self->queue, 100));
	EXPECT_EQ(-EPIPE, queue_wait(self->queue, done));
	EXPECT_EQ(DRM_AQL_QUEUE_HUNG, queue_status(self->queue).state);
	EXPECT_LE(100 * MSEC, gpu_fdinfo_number(self->gpu, "drm-engine-compute:"));
	EXPECT_TRUE(neighbour_finish(neighbour));
}

static bool grids_meet(void)
{
	struct queue *queue = queue_new(gpu_open(), DRM_AQL_QUEUE_DIRECT);
	struct gpu *gpu = queue->gpu;
	uint32_t *arrived = buffer_shared_vram(gpu, PAGE).cpu;
	int err = 0;

	for (unsigned int i = 0; !err && i < scaled(30); i++)
		err = queue_run(queue, on_whole_chip(gpu, dispatch(gpu, "meet", &arrived[i],
								   groups_on_chip(gpu))));
	return !err;
}

/* Neither grid can end while a single wave of anybody else is on the chip. */
TEST_F(save, cooperative_grids_of_two_processes_each_get_the_whole_chip)
{
	struct neighbour *neighbour = neighbour_start();
	pid_t other = spawn();

	if (!other)
		_exit(!grids_meet());
	EXPECT_TRUE(grids_meet());
	EXPECT_EQ(0, reap(other));
	EXPECT_TRUE(neighbour_finish(neighbour));
}

/* Returns how many times as long as @lesser the card has had waves of @greater, over some turns. */
static double ratio_of_shares(const char *pci, uint32_t greater, uint32_t lesser)
{
	struct neighbour *both[] = { neighbour_start(.priority = greater),
				     neighbour_start(.priority = lesser) };
	int64_t ns[2];

	/* Both have been saved once by then. */
	sleep_ns(6 * A_MOMENT);
	for (int i = 0; i < 2; i++)
		ns[i] = -emu_resident_ns(pci, both[i]->pasid);
	/* Long enough that a turn which the host has stalled is repaid within it. */
	require(eventually(ns[0] + emu_resident_ns(pci, both[0]->pasid) +
			   ns[1] + emu_resident_ns(pci, both[1]->pasid) > 3 * SEC));
	for (int i = 0; i < 2; i++)
		ns[i] += emu_resident_ns(pci, both[i]->pasid);
	require(neighbour_finish(both[0]) && neighbour_finish(both[1]));
	fprintf(stderr, "# shares: %jd and %jd ms\n", (intmax_t)(ns[0] / MSEC),
		(intmax_t)(ns[1] / MSEC));
	return (double)ns[0] / ns[1];
}

TEST_F(save, shares_follow_priorities)
{
	NEEDS_ROOT();
	NEEDS_EMULATOR();
	EXPECT_TRUE(ratio_of_shares(self->pci, DRM_AQL_PRIORITY_NORMAL, DRM_AQL_PRIORITY_LOW) > 2);
	EXPECT_TRUE(ratio_of_shares(self->pci, DRM_AQL_PRIORITY_HIGH, DRM_AQL_PRIORITY_NORMAL) > 2);
}

struct crowd {
	uint32_t ready;
	bool started, over;
	uint32_t batches;
};

static int churn_until_over(struct crowd *crowd, unsigned int variant, uint64_t random)
{
	struct churner churner;
	int result = 0;

	/* Its turns have the cores cleared in between. */
	if (variant == CHURNERS - 1)
		become_nobody();
	churner = churner_new(variant, DRM_AQL_QUEUE_DIRECT);
	poke(crowd->ready, variant + 1);
	require(eventually(peek(crowd->started)));

	while (!result && !peek(crowd->over)) {
		result = churner_run(&churner, &random);
		__atomic_add_fetch(&crowd->batches, 1, __ATOMIC_RELAXED);
	}
	return result;
}

/* Adds the saves of the next second. Returns whether there were any. */
static bool count_saves(unsigned int *saves)
{
	unsigned int more;
	char *trace;

	require(trace_start("aql:aql_queue_save"));
	sleep_ns(SEC);
	trace = trace_stop();
	more = count_matches(trace, "aql_queue_save:");
	free(trace);
	*saves += more;
	return more;
}

/* AQL_TEST_SEED chooses the kernels and grids, and the emulator's save_seed the instructions. */
TEST_F_TIMEOUT(save, results_equal_those_of_an_undisturbed_run, LONG_TIMEOUT)
{
	uint64_t seed = test_seed();
	struct crowd *crowd = map_shared(sizeof(*crowd));
	unsigned int saves = 0;
	struct emu_counters before;
	pid_t children[CHURNERS];

	NEEDS_ROOT();
	NEEDS_EMULATOR();
	before = emu_counters(self->pci);
	for (unsigned int kind = 0; kind < CHURNERS; kind++) {
		children[kind] = spawn();
		if (!children[kind])
			_exit(!!churn_until_over(crowd, kind, seed * CHURNERS + kind + 1));
		ASSERT_TRUE(eventually(peek(crowd->ready) == kind + 1));
	}
	ASSERT_EQ(0, emu_since(self->pci, &before, "waves_saved"));

	ASSERT_TRUE(parameter_set(SLICE, 1));
	poke(crowd->started, true);
	while (saves < scaled(2000) && eventually(count_saves(&saves)))
		;
	poke(crowd->over, true);

	for (unsigned int kind = 0; kind < CHURNERS; kind++)
		EXPECT_EQ(0, reap(children[kind]));
	TH_LOG("seed %ju: %u saves of %ju waves in %u batches", (uintmax_t)seed, saves,
	       (uintmax_t)emu_since(self->pci, &before, "waves_saved"), crowd->batches);
	EXPECT_LE(scaled(2000), saves);
}

TEST_HARNESS_MAIN
