// SPDX-License-Identifier: GPL-2.0-only
/*
 * Three processes, each with nearly half of VRAM, do seeded random things to their memory while
 * kernels check it. AQL_TEST_SEED picks the sequence.
 */
#include <pthread.h>
#include <sys/mman.h>

#include "crowd.h"

#define PROCESSES	3
#define PATTERNS	12
#define USER_BYTES	(16 * PAGE)

GPU_FIXTURE(shuffle);

struct player {
	struct gpu *gpu;
	struct queue *queues[2];
	uint64_t random, piece_bytes;
	/* Those with an even index have CPU access. Each may have a round under way. */
	struct pattern patterns[PATTERNS];
	/* On a user pointer, which stops the address space in its own way. */
	struct pattern user;
	/* Only a thread of its own touches this one, and always with the CPU. */
	struct pattern by_cpu;
	bool finished;
};

static void renew(struct player *player, unsigned int index)
{
	/* Odd sizes leave VRAM in pieces. */
	uint64_t size = (player->piece_bytes - random_next(&player->random) % MIB) & -PAGE;

	player->patterns[index] = pattern_new(player->queues[index / 2 % 2], size,
					      index % 2 ? 0 : DRM_AQL_GEM_CPU_ACCESS,
					      random_next(&player->random));
}

static void bind_again(struct player *player, const struct buffer *buffer)
{
	require_eq(0, vm_unmap(player->gpu, buffer->address, buffer->size));
	require_eq(0, vm_map(player->gpu, buffer->address, buffer->handle, buffer->size,
			     DRM_AQL_MAP_WRITE));
}

/* The child's stores are the parent's too. */
static void advance_in_child(struct pattern *pattern)
{
	pid_t child = spawn();

	if (!child)
		_exit(!pattern_advance_on_cpu(pattern));
	require_eq(0, reap(child));
	pattern->round++;
}

static void discard_user_pages(struct pattern *user)
{
	require(pattern_wait(user));
	require_eq(0, madvise(user->buffer.cpu, user->buffer.size, MADV_DONTNEED));
	user->round = 0;
	pattern_submit(user);
}

static void act(struct player *player)
{
	unsigned int index = random_next(&player->random) % PATTERNS;
	struct pattern *pattern = &player->patterns[index];
	unsigned int action = random_next(&player->random) % 12;
	bool cpu_access = index % 2 == 0;

	require(pattern_wait(pattern));
	if (action == 0) {
		buffer_free(player->gpu, &pattern->buffer);
		renew(player, index);
	} else if (action == 1) {
		bind_again(player, &pattern->buffer);
	} else if (action == 2) {
		discard_user_pages(&player->user);
	} else if (action == 3) {
		/* It takes root, and is left out without. */
		write_text("/proc/sys/vm/compact_memory", "1");
	} else if (action == 4 && cpu_access) {
		advance_in_child(pattern);
	} else if (action <= 6 && cpu_access) {
		require(pattern_advance_on_cpu(pattern));
	}
	pattern_submit(pattern);
}

/* Stores to VRAM all the time, so that some fall into each move. */
static void *store_by_cpu(void *argument)
{
	struct player *player = argument;

	while (!peek(player->finished)) {
		require(pattern_advance_on_cpu(&player->by_cpu));
		sleep_ns(MSEC);
	}
	return NULL;
}

static struct pattern pattern_on_user_pointer(const struct queue *queue)
{
	struct buffer buffer = { .size = USER_BYTES };

	buffer.cpu = mmap(NULL, buffer.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);
	buffer.address = address_of(buffer.cpu);
	require_eq(0, gem_userptr(queue->gpu, buffer.cpu, buffer.size, 0, &buffer.handle));
	require_eq(0, vm_map(queue->gpu, buffer.address, buffer.handle, buffer.size,
			     MAP_SHARED_MEMORY));
	return pattern_on(queue, buffer, 1);
}

/* Plays until every process has been evicted often enough, as @done counts. */
static void play(uint64_t seed, unsigned int evictions, unsigned int *done)
{
	struct player player = { .gpu = gpu_open(), .random = seed };
	unsigned int actions = 0;
	bool enough = false;
	pthread_t thread;

	player.piece_bytes = gpu_memory(player.gpu).vram_total * 45 / 100 / PATTERNS;
	player.queues[0] = queue_new(player.gpu, DRM_AQL_QUEUE_DIRECT);
	player.queues[1] = queue_new(player.gpu, DRM_AQL_QUEUE_CHECKED);
	player.user = pattern_on_user_pointer(player.queues[0]);
	player.by_cpu = pattern_new(player.queues[0], 64 * PAGE, DRM_AQL_GEM_CPU_ACCESS, 2);
	require_eq(0, pthread_create(&thread, NULL, store_by_cpu, &player));
	for (unsigned int i = 0; i < PATTERNS; i++)
		renew(&player, i);

	for (; peek(*done) < PROCESSES; actions++) {
		act(&player);
		if (!enough && gpu_fdinfo_number(player.gpu, "aql-evictions:") >= evictions) {
			enough = true;
			__atomic_add_fetch(done, 1, __ATOMIC_SEQ_CST);
		}
	}

	poke(player.finished, true);
	require_eq(0, pthread_join(thread, NULL));
	require(pattern_advance(&player.by_cpu) && pattern_wait(&player.user));
	for (unsigned int i = 0; i < PATTERNS; i++)
		require(pattern_wait(&player.patterns[i]) && pattern_advance(&player.patterns[i]));
	printf("# %u actions, %ld evictions, %ld MiB moved\n", actions,
	       gpu_fdinfo_number(player.gpu, "aql-evictions:"),
	       gpu_fdinfo_number(player.gpu, "aql-moved-bytes:") >> 20);
	fflush(stdout);
}

TEST_F_TIMEOUT(shuffle, no_store_is_lost, LONG_TIMEOUT)
{
	const uint64_t seed = test_seed();
	const uint64_t vram_free = gpu_memory(self->gpu).vram_free;
	unsigned int *done = map_shared(sizeof(*done));
	pid_t children[PROCESSES];

	NEEDS_SMALL_CARD();
	for (int i = 0; i < PROCESSES; i++) {
		children[i] = spawn();
		if (children[i])
			continue;

		/* One is another user, so the shader cores change hands too. */
		if (i == 1)
			become_nobody();
		play(seed * PROCESSES + i + 1, scaled(20), done);
		_exit(0);
	}

	for (int i = 0; i < PROCESSES; i++) {
		EXPECT_EQ(0, reap(children[i]));
		poke(*done, PROCESSES);
	}
	EXPECT_TRUE(eventually(gpu_memory(self->gpu).vram_free == vram_free));
}

TEST_HARNESS_MAIN
