// SPDX-License-Identifier: GPL-2.0-only
/* The doorbell of a CHECKED queue, which traps, for runtimes that only know how to store. */
#include <pthread.h>

#include "fixtures.h"

FIXTURE_WITH_GPU(trapping);

static struct queue *trapping_queue(struct gpu *gpu)
{
	struct queue *queue = queue_new(gpu, DRM_AQL_QUEUE_CHECKED);

	queue->kicks = false;
	return queue;
}

FIXTURE_OF_GPU(trapping, trapping_queue(self->gpu))

TEST_F(trapping, store_forwards_the_packet)
{
	for (int i = 0; i < 3; i++) {
		EXPECT_TRUE(queue_works(self->queue));
		sleep_ns(A_MOMENT);
	}
}

TEST_F(trapping, packet_waits_for_the_store)
{
	struct aql_amd_signal *done = signal_new(self->gpu, 1);

	ASSERT_TRUE(queue_works(self->queue));
	sleep_ns(A_MOMENT);
	queue_push(self->queue, with_signal(barrier_on(NULL), done));
	EXPECT_TRUE(signal_stays_pending(self->gpu, done));
	queue_ring(self->queue, 1);
	EXPECT_EQ(0, queue_wait(self->queue, done));
}

TEST_F(trapping, bad_packet_is_rejected_by_the_kernel)
{
	union aql_packet packet = dispatch(self->gpu, "nop");
	struct drm_aql_queue_status status;

	packet.dispatch.grid_size_z = 0;
	EXPECT_EQ(-EPIPE, queue_run(self->queue, packet));
	status = queue_status(self->queue);
	EXPECT_EQ(DRM_AQL_FIELD_GRID_SIZE_Z, status.violation.field);
	EXPECT_EQ(0, status.status & DRM_AQL_STATUS_BEST_EFFORT);
}

TEST_F(trapping, works_beside_a_direct_queue)
{
	struct queue *direct = queue_new(self->gpu, DRM_AQL_QUEUE_DIRECT);

	for (int i = 0; i < 20; i++) {
		ASSERT_TRUE(queue_works(direct));
		ASSERT_TRUE(queue_works(self->queue));
	}
}

TEST_F(trapping, works_in_a_child)
{
	struct aql_amd_signal *done = signal_new(self->gpu, 1);
	pid_t child;

	ASSERT_TRUE(queue_works(self->queue));
	child = spawn();
	if (!child)
		_exit(queue_send(self->queue, with_signal(barrier_on(NULL), done)));
	EXPECT_EQ(0, reap(child));
	EXPECT_EQ(0, queue_wait(self->queue, done));
}

#define THREADS		4
#define RINGS_PER_ROUND	32

struct ringers {
	const struct queue *queue;
	struct aql_amd_signal *done;
	pthread_barrier_t barrier;
	uint32_t rounds;
	uint64_t seed;
};

/*
 * A later ring would cover for a lost one. So each round ends with every thread
 * waiting for the packets, after rings that find the trap open, closing or shut.
 */
static void *ring_rounds(void *argument)
{
	struct ringers *shared = argument;
	const struct queue *queue = shared->queue;
	uint64_t random = __atomic_add_fetch(&shared->seed, 1, __ATOMIC_RELAXED), index = 0;

	for (int64_t round = 1; round <= shared->rounds; round++) {
		for (int i = 1; i < RINGS_PER_ROUND; i++)
			queue_ring(queue, index);
		for (uint32_t spin = random_next(&random) % 4096; spin; spin--)
			__asm__ volatile("");
		index = queue_push(queue, with_signal(barrier_on(NULL), shared->done));
		queue_ring(queue, index);

		if (pthread_barrier_wait(&shared->barrier))
			require_eq(0, wait_condition(queue->gpu, shared->done->event_id,
						     DRM_AQL_CONDITION_EQ, -round * THREADS,
						     PATIENCE));
		pthread_barrier_wait(&shared->barrier);
	}
	return NULL;
}

static bool no_ring_is_lost(const struct queue *queue)
{
	struct ringers shared = {
		.queue = queue,
		.done = signal_new(queue->gpu, 0),
		.rounds = scaled(1000000) / (THREADS * RINGS_PER_ROUND) + 1,
	};
	pthread_t threads[THREADS];

	pthread_barrier_init(&shared.barrier, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		require_eq(0, pthread_create(&threads[i], NULL, ring_rounds, &shared));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return shared.done->value == -(int64_t)shared.rounds * THREADS;
}

TEST_F_TIMEOUT(trapping, no_ring_of_several_threads_is_lost, LONG_TIMEOUT)
{
	EXPECT_TRUE(no_ring_is_lost(self->queue));
}

TEST_F_TIMEOUT(trapping, no_ring_is_lost_on_one_cpu, LONG_TIMEOUT)
{
	pin_to_cpu(0);
	EXPECT_TRUE(no_ring_is_lost(self->queue));
}

TEST_HARNESS_MAIN
