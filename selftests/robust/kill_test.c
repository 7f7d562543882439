// SPDX-License-Identifier: GPL-2.0-only
/* SIGKILL: the process goes promptly, its memory returns, and its neighbour notices nothing. */
#include "clients.h"

/* Closing takes the drain timeout; this allows for a slow and busy machine. */
#define PROMPTLY	(15 * SEC)

QUEUE_FIXTURE(sigkill);

enum occupation { BLOCKED_QUEUES, ENDLESS_KERNELS, FULL_CHIP };

static void occupy(uint32_t mode, enum occupation occupation, uint32_t *ready)
{
	struct gpu *gpu = gpu_open();
	struct aql_amd_signal *never = signal_new(gpu, 1);
	struct gate *gate = gpu_alloc(gpu, sizeof(*gate));
	union aql_packet endless = dispatch(gpu, "hold", gate);

	buffer_vram(gpu, 4 * MIB);
	if (occupation == FULL_CHIP) {
		queue_submit(queue_new(gpu, mode), with_grid(endless, UINT32_MAX));
		require(eventually(peek(gate->arrived)));
	}
	for (int i = 0; i < 4 && occupation != FULL_CHIP; i++) {
		if (occupation == ENDLESS_KERNELS)
			queue_hold(queue_new(gpu, mode), NULL);
		else
			queue_submit(queue_new(gpu, mode), barrier_on(never));
	}
	poke(*ready, 1);
	_exit(signal_wait(gpu, never));
}

static void kill_promptly(pid_t child)
{
	int64_t start = now_ns();

	require_eq(0, kill(child, SIGKILL));
	require_eq(-SIGKILL, reap(child));
	require(now_ns() - start < PROMPTLY);
}

static void kill_occupant(const char *pci, uint32_t mode, enum occupation occupation)
{
	struct client *neighbour = client_start(pci);
	uint64_t vram_free = gpu_memory(neighbour->gpu).vram_free;
	uint32_t *ready = map_shared(PAGE);
	pid_t child = spawn();

	if (!child)
		occupy(mode, occupation, ready);
	require(eventually(peek(*ready) && sleeps_in(child, SYS_ioctl)));
	require(gpu_memory(neighbour->gpu).vram_free < vram_free);

	kill_promptly(child);
	require(eventually(gpu_memory(neighbour->gpu).vram_free == vram_free));
	client_finish(neighbour);
}

TEST_F(sigkill, with_blocked_queues)
{
	kill_occupant(self->pci, variant->mode, BLOCKED_QUEUES);
}

TEST_F(sigkill, with_endless_kernels)
{
	kill_occupant(self->pci, variant->mode, ENDLESS_KERNELS);
}

TEST_F(sigkill, with_the_chip_full)
{
	kill_occupant(self->pci, variant->mode, FULL_CHIP);
}

#define STEPS		10
#define STEP(work)	({ poke(*step, *step + 1); work; })

/* A client's whole life, over and over, announcing each step before it takes it. */
static void live(uint32_t mode, uint32_t *step)
{
	static char pages[16 * PAGE] __attribute__((aligned(PAGE)));
	int eventfd = eventfd_new();

	for (;;) {
		struct gpu *gpu = STEP(gpu_open());
		struct buffer vram = STEP(buffer_vram(gpu, 2 * MIB));
		struct queue *queue = STEP(queue_new(gpu, mode));
		struct aql_amd_signal *done;
		uint32_t pinned;

		STEP(require_eq(0, gem_userptr(gpu, pages, sizeof(pages), 0, &pinned)));
		STEP(require_eq(0, vm_map(gpu, SPARE_ADDRESS, pinned, sizeof(pages),
					  DRM_AQL_MAP_WRITE)));
		done = STEP(queue_submit(queue, with_grid(dispatch(gpu, "fill", SPARE_ADDRESS),
							  sizeof(pages) / sizeof(uint32_t))));
		STEP(watch(gpu, done, eventfd); require_eq(0, queue_wait(queue, done)));
		STEP(buffer_free(gpu, &vram));
		STEP(require_eq(0, queue_destroy(queue)));
		STEP(gpu_close(gpu));
	}
}

TEST_F_TIMEOUT(sigkill, at_any_point, LONG_TIMEOUT)
{
	uint32_t *step = map_shared(PAGE), *count = gpu_alloc(self->gpu, sizeof(*count));
	union aql_packet packet = dispatch(self->gpu, "count", count);
	unsigned int rounds = scaled(20 * STEPS);
	uint64_t seed = 1, vram_free;

	ASSERT_TRUE(queue_works(self->queue));
	vram_free = gpu_memory(self->gpu).vram_free;
	for (unsigned int round = 0; round < rounds; round++) {
		struct aql_amd_signal *done;
		pid_t child;

		poke(*step, 0);
		child = spawn();
		if (!child)
			live(variant->mode, step);
		ASSERT_TRUE(eventually(peek(*step) > round % STEPS));
		done = queue_submit(self->queue, packet);
		sleep_ns(random_next(&seed) % (2 * MSEC));
		kill_promptly(child);
		ASSERT_EQ(0, queue_wait(self->queue, done));
	}
	EXPECT_EQ(rounds, *count);
	EXPECT_TRUE(eventually(gpu_memory(self->gpu).vram_free == vram_free));
}

TEST_HARNESS_MAIN
