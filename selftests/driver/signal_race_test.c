// SPDX-License-Identifier: GPL-2.0-only
/* A completion and a host store race against arming. Whoever wins, the waiter must wake. */
#include <pthread.h>
#include <semaphore.h>

#include "fixtures.h"

QUEUE_FIXTURE(race);

struct race {
	const struct queue *queue;
	struct aql_amd_signal *by_gpu, *by_host;
	uint32_t rounds;
	sem_t start;
	uint32_t awake;		/* the round that the storing thread has reached */
};

/* Mostly for a few instructions, sometimes for as long as a packet takes. */
static void dawdle(uint64_t *random)
{
	uint32_t limit = 1U << random_next(random) % 14;

	for (uint32_t spin = random_next(random) % limit; spin; spin--)
		__asm__ volatile("");
}

static void *store_each_round(void *argument)
{
	struct race *race = argument;
	uint64_t random = 2;

	for (uint32_t round = 1; round <= race->rounds; round++) {
		sem_wait(&race->start);
		poke(race->awake, round);
		dawdle(&random);
		signal_store(race->queue->gpu, race->by_host, -(int64_t)round);
	}
	return NULL;
}

/* Both signals count down by one in each round. */
static bool wakes(const struct race *race, int fd, int64_t value, bool by_watch)
{
	const struct gpu *gpu = race->queue->gpu;
	struct drm_aql_wait_item items[2] = {
		{ race->by_host->event_id, .value = value },
		{ race->by_gpu->event_id, .value = value },
	};
	int64_t start = now_ns();

	/* A wait that slept through its wake-up would find the values right at its deadline. */
	if (!by_watch)
		return !wait_items(gpu, items, 2, DRM_AQL_WAIT_ALL, PATIENCE) &&
		       now_ns() - start < PATIENCE;
	watch(gpu, race->by_host, fd, .value = value);
	watch(gpu, race->by_gpu, fd, .value = value);
	return eventfd_reaches(fd, 2);
}

TEST_F_TIMEOUT(race, no_wake_up_is_lost, LONG_TIMEOUT)
{
	struct race race = {
		.queue = self->queue,
		.by_gpu = signal_new(self->gpu, 0),
		.by_host = signal_new(self->gpu, 0),
		.rounds = scaled(100000),
	};
	union aql_packet packet = with_signal(barrier_on(NULL), race.by_gpu);
	int fd = eventfd_new();
	uint64_t random = 1;
	pthread_t storer;

	sem_init(&race.start, 0, 0);
	ASSERT_EQ(0, pthread_create(&storer, NULL, store_each_round, &race));
	for (uint32_t round = 1; round <= race.rounds; round++) {
		ASSERT_EQ(0, queue_send(self->queue, packet));
		sem_post(&race.start);
		/* Lines the two threads up if both have a CPU, and costs little if not. */
		for (int spin = 0; spin < 20000 && peek(race.awake) != round; spin++)
			continue;
		dawdle(&random);
		ASSERT_TRUE(wakes(&race, fd, -(int64_t)round, round % 4)) TH_LOG("round %u", round);
	}
	pthread_join(storer, NULL);
	EXPECT_EQ(0, race.by_gpu->waiters);
	EXPECT_EQ(0, race.by_host->waiters);
}

TEST_HARNESS_MAIN
