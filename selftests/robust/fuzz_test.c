// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads race random ioctls, packets and doorbells beside a healthy client.
 * AQL_FUZZ_SECONDS sets the duration and AQL_TEST_SEED the calls, though not
 * their interleaving. Most of what this finds is reported by the kernel itself.
 */
#include <fcntl.h>
#include <inttypes.h>

#include "clients.h"
#include "fuzz.h"

#define DEFAULT_SECONDS		5
#define MOST_SECONDS		(24 * 3600)
/* Together they have more queues than the hardware holds. */
#define FILES			4
#define THREADS			(2 * FILES)
#define ACTIONS_PER_ROUND	150
#define MAX_ACTIONS		32

DISRUPTIVE_FIXTURE(fuzz);

static unsigned int successes[MAX_ACTIONS], failures[MAX_ACTIONS];

static bool is_documented(int error)
{
	static const int errors[] = { 0,      EINVAL, EFAULT, ENXIO, ENOENT, EBADF,  EACCES,
				      EBUSY,  ENOMEM, EDQUOT, E2BIG, ENOSPC, EEXIST, ETIME,
				      EIDRM,  EPIPE,  EIO,    ESTALE, EOPNOTSUPP };

	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (error == errors[i])
			return true;
	return false;
}

static void *run_actions(void *argument)
{
	struct fuzz_thread *thread = argument;
	unsigned int total = 0;

	for (const struct fuzz_action *action = fuzz_actions; action->name; action++)
		total += action->weight;

	for (int i = 0; i < ACTIONS_PER_ROUND; i++) {
		unsigned int draw = random_next(&thread->seed) % total, n = 0;
		int err;

		while (draw >= fuzz_actions[n].weight)
			draw -= fuzz_actions[n++].weight;
		err = fuzz_actions[n].run(thread);
		if (!is_documented(-err))
			give_up(__FILE__, __LINE__, "%s failed with %d", fuzz_actions[n].name, err);
		__atomic_fetch_add(err ? &failures[n] : &successes[n], 1, __ATOMIC_RELAXED);
	}
	return NULL;
}

/* Returns how many of the files were lost to a fault. */
static unsigned int run_round(uint64_t *seed)
{
	struct fuzz_thread threads[THREADS];
	struct fuzz_file files[FILES];
	pthread_t ids[THREADS];
	unsigned int lost = 0;

	for (int i = 0; i < FILES; i++) {
		fuzz_file_open(&files[i]);
		files[i].neighbour = &files[(i + 1) % FILES];
	}
	for (int i = 0; i < THREADS; i++) {
		/* The generator's own next state would give each thread the same calls. */
		threads[i].seed = (random_next(seed) + 1ULL) * 0x9e3779b97f4a7c15;
		threads[i].file = &files[i % FILES];
		require_eq(0, pthread_create(&ids[i], NULL, run_actions, &threads[i]));
	}
	for (int i = 0; i < THREADS; i++)
		require_eq(0, pthread_join(ids[i], NULL));
	for (int i = 0; i < FILES; i++) {
		lost += gpu_status(files[i].gpu).state != DRM_AQL_VM_OK;
		fuzz_file_close(&files[i]);
	}
	return lost;
}

/* A descriptor is there to be used by its process, so no flipped bit may name the bystander's. */
static void move_out_of_reach(int *fd)
{
	int far = fcntl(*fd, F_DUPFD_CLOEXEC, 0x3f0);

	require(far >= 0);
	close(*fd);
	*fd = far;
}

static struct client *start_bystander(const char *pci)
{
	struct client *bystander = client_start(pci);

	move_out_of_reach(&bystander->eventfd);
	move_out_of_reach(&bystander->gpu->fd);
	return bystander;
}

TEST_F_TIMEOUT(fuzz, harms_nobody_else, MOST_SECONDS + LONG_TIMEOUT)
{
	int64_t seconds = number_from_env("AQL_FUZZ_SECONDS", DEFAULT_SECONDS, MOST_SECONDS);
	int64_t end = now_ns() + seconds * SEC;
	uint64_t seed = test_seed(), vram_free;
	struct client *bystander = start_bystander(self->pci);
	struct emu_counters before = emu_counters(self->pci);
	unsigned int rounds = 0, lost = 0, calls = 0, floods = 0;

	TH_LOG("seed %" PRIu64, seed);
	shorten_drain_timeout();
	emu_request(self->pci, "undefined allow");
	vram_free = gpu_memory(self->gpu).vram_free;

	/* On a slow machine, time alone would not get each action its turn. */
	while (rounds < 3 || now_ns() < end) {
		lost += run_round(&seed);
		rounds++;
		ASSERT_TRUE(eventually(gpu_memory(self->gpu).vram_free == vram_free));

		/* The one harm within a trust domain: faults that overflow the interrupt ring. */
		if (gpu_status(bystander->gpu).state == DRM_AQL_VM_FAULTS_MISSED) {
			client_expect_woken(bystander, -EIO);
			client_close(bystander);
			bystander = start_bystander(self->pci);
			vram_free = gpu_memory(self->gpu).vram_free;
			floods++;
		}
		ASSERT_TRUE(queue_works(rounds % 2 ? bystander->checked : bystander->direct));
	}

	for (int i = 0; fuzz_actions[i].name; i++) {
		calls += successes[i] + failures[i];
		EXPECT_LT(0, successes[i])
			TH_LOG("%s never succeeded", fuzz_actions[i].name);
	}
	TH_LOG("%u calls on %u files, of which %u faulted; %" PRIu64 " packets ran", calls,
	       rounds * FILES, lost, emu_since(self->pci, &before, "packets"));
	TH_LOG("%u of %u rounds flooded the interrupt ring with faults", floods, rounds);
	EXPECT_LE(floods, 1 + rounds / 10);
	EXPECT_LT(10 * rounds, emu_since(self->pci, &before, "packets"));
	EXPECT_EQ(0, emu_since(self->pci, &before, "mec_resets"));
	EXPECT_EQ(0, emu_since(self->pci, &before, "resets"));
	client_finish(bystander);
}

TEST_HARNESS_MAIN
