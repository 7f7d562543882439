// SPDX-License-Identifier: GPL-2.0-only
/*
 * Healthy clients of two users take turns with clients that fault, hang and are killed, while the
 * engine and the card are reset now and then. It lasts for AQL_SOAK_SECONDS, and AQL_TEST_SEED
 * seeds it.
 */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "churn.h"
#include "disruptive.h"

#define CLIENTS		6
#define SLICE_MS	5
/* Resets are this far apart, or half as far as the run is long. */
#define RESET_INTERVAL	(45 * SEC)
/* A client that a reset has hit may be waiting for what will never come. */
#define RESET_GRACE	(3 * SEC)

enum outcome { GOOD, ERROR, WRONG_RESULT };

DISRUPTIVE_FIXTURE(soak);

static uint32_t any_mode(uint64_t *random)
{
	return random_next(random) % 2 ? DRM_AQL_QUEUE_DIRECT : DRM_AQL_QUEUE_CHECKED;
}

static enum outcome churn(uint64_t *random)
{
	struct churner churner = churner_new(random_next(random) % CHURNERS, any_mode(random));
	int result = 0;

	for (int i = 0; !result && i < 60; i++)
		result = churner_run(&churner, random);
	return result > 0 ? WRONG_RESULT : result ? ERROR : GOOD;
}

/* Short kernels on more queues than its part of the slots, behind one that is long. */
static enum outcome juggle(uint64_t *random)
{
	enum { QUEUES = 6 };
	struct gpu *gpu = gpu_open();
	uint32_t *out = gpu_alloc(gpu, 64 * sizeof(*out));
	struct queue *queues[QUEUES];
	struct aql_amd_signal *done;
	struct gate *gate;

	for (int i = 0; i < QUEUES; i++)
		queues[i] = queue_new(gpu, any_mode(random), .priority = random_next(random) % 2);
	gate = queue_hold(queues[0], &done);
	for (uint32_t i = 0; i < 20; i++) {
		const struct queue *queue = queues[1 + random_next(random) % (QUEUES - 1)];

		if (queue_update(queues[0], i % 2 ? DRM_AQL_UPDATE_RESUME : DRM_AQL_UPDATE_PAUSE) ||
		    queue_run(queue, dispatch(gpu, "fill", out, i)))
			return ERROR;
		if (!is_filled(out, 64, i))
			return WRONG_RESULT;
	}
	poke(gate->open, 1);
	return queue_wait(queues[0], done) ? ERROR : GOOD;
}

/* Each change stops the address space under a running kernel. */
static enum outcome remap(uint64_t *random)
{
	uint32_t *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			      -1, 0);
	struct queue *holding = queue_new(gpu_open(), any_mode(random));
	struct queue *reading = queue_new(holding->gpu, any_mode(random));
	struct aql_amd_signal *done;
	struct gate *gate = queue_hold(holding, &done);
	uint32_t handle;

	require_eq(0, gem_userptr(holding->gpu, page, PAGE, 0, &handle));
	require_eq(0, vm_map(holding->gpu, SPARE_ADDRESS, handle, PAGE, DRM_AQL_MAP_UNCACHED));
	for (uint32_t i = 1; i <= 8; i++) {
		require_eq(0, madvise(page, PAGE, MADV_DONTNEED));
		poke(*page, i);
		if (queue_read_word(reading, SPARE_ADDRESS) != i)
			return WRONG_RESULT;
	}
	poke(gate->open, 1);
	return queue_wait(holding, done) ? ERROR : GOOD;
}

static enum outcome fault(uint64_t *random)
{
	static const char *const kernels[] = { "fill", "illegal", "trap" };
	struct queue *queue = queue_new(gpu_open(), DRM_AQL_QUEUE_DIRECT);
	const char *kernel = kernels[random_next(random) % ARRAY_SIZE(kernels)];

	queue_hold(queue_new(queue->gpu, any_mode(random)), NULL);
	sleep_ns(random_next(random) % 100 * MSEC);
	return queue_run(queue, dispatch(queue->gpu, kernel, SPARE_ADDRESS)) == -EIO ? GOOD : ERROR;
}

static enum outcome miss_deadline(uint64_t *random)
{
	struct queue *queue = queue_new(gpu_open(), any_mode(random));
	struct aql_amd_signal *done;

	queue_hold(queue, &done);
	require_eq(0, queue_set_deadline(queue, 20));
	return queue_wait(queue, done) == -EPIPE ? GOOD : ERROR;
}

static enum outcome refuse_to_be_saved(uint64_t *random)
{
	struct gpu *gpu = gpu_open();
	uint32_t *trapped = buffer_shared(gpu, PAGE).cpu;

	require_eq(0, gpu_set_param(gpu, DRM_AQL_VM_TRAP_HANDLER,
				    address_of(code_symbol(gpu, "endless_trap_handler"))));
	require_eq(0, gpu_set_param(gpu, DRM_AQL_VM_TRAP_MEMORY, address_of(trapped)));
	queue_submit(queue_new(gpu, any_mode(random)), dispatch(gpu, "trap"));
	require(eventually(peek(*trapped)));
	sleep_ns(4 * A_MOMENT);
	return GOOD;
}

static enum outcome fill_chip(uint64_t *random)
{
	struct aql_amd_signal *done;

	queue_fill_chip(queue_new(gpu_open(), any_mode(random)), &done);
	pause();
	return ERROR;
}

static const struct role {
	const char *name;
	enum outcome (*play)(uint64_t *random);
	unsigned int weight;
	/* It is killed within this time, unless that is 0. */
	unsigned int killed_ms;
} roles[] = {
	{ "churning", churn, 12, 0 },
	{ "juggling", juggle, 5, 0 },
	{ "remapping", remap, 4, 0 },
	{ "faulting", fault, 4, 0 },
	{ "overdue", miss_deadline, 2, 0 },
	{ "unsavable", refuse_to_be_saved, 1, 0 },
	{ "killed while churning", churn, 4, 1000 },
	{ "killed on the whole chip", fill_chip, 2, 1500 },
};

struct soaker {
	pid_t pid;
	const struct role *role;
	int64_t kill_at;
	bool met_reset;
};

struct soak {
	uint64_t random;
	struct soaker clients[CLIENTS];
	unsigned int played[ARRAY_SIZE(roles)], excused, failed, resets;
};

static const struct role *pick_role(uint64_t *random)
{
	for (;;) {
		const struct role *role = &roles[random_next(random) % ARRAY_SIZE(roles)];

		if (random_next(random) % roles[0].weight < role->weight)
			return role;
	}
}

static void start_client(struct soak *soak, struct soaker *client)
{
	const struct role *role = pick_role(&soak->random);
	uint64_t random = random_next(&soak->random) + 1ULL;

	*client = (struct soaker){ .role = role, .kill_at = INT64_MAX };
	if (role->killed_ms)
		client->kill_at = now_ns() + random % role->killed_ms * MSEC;
	client->pid = spawn();
	if (client->pid)
		return;

	if (random_next(&random) % 4 == 0)
		become_nobody();
	_exit(role->play(&random));
}

/* Kills the client when that is due, and judges it once it has ended. */
static void tend_client(struct soak *soak, struct soaker *client)
{
	bool killed = now_ns() >= client->kill_at;
	int status;

	if (killed)
		kill(client->pid, SIGKILL);
	if (waitpid(client->pid, &status, WNOHANG) <= 0)
		return;

	client->pid = 0;
	if (!status || (client->role->killed_ms && WTERMSIG(status) == SIGKILL)) {
		soak->played[client->role - roles]++;
	} else if (client->met_reset && WEXITSTATUS(status) != WRONG_RESULT) {
		soak->excused++;
	} else {
		fprintf(stderr, "# a client that was %s has failed, with status %#x\n",
			client->role->name, status);
		soak->failed++;
	}
}

/* Resets the engine and the whole card in turn. */
static void reset(struct soak *soak, const char *pci)
{
	pid_t child = spawn();

	if (!child) {
		if (soak->resets % 2)
			require(device_reset(pci));
		else
			force_recovery(device_open(pci), ENGINE_RESET);
		_exit(0);
	}
	reap(child);
	emu_request(pci, "clear all");
	require(eventually(device_works(pci)));
	free(coredump_take(pci));

	soak->resets++;
	for (struct soaker *client = soak->clients; client < soak->clients + CLIENTS; client++) {
		client->met_reset = true;
		if (client->kill_at > now_ns() + RESET_GRACE)
			client->kill_at = now_ns() + RESET_GRACE;
	}
}

/* Returns whether any client is left. */
static bool tend_clients(struct soak *soak, bool replace)
{
	bool any = false;

	for (struct soaker *client = soak->clients; client < soak->clients + CLIENTS; client++) {
		if (client->pid)
			tend_client(soak, client);
		if (!client->pid && replace)
			start_client(soak, client);
		any |= client->pid != 0;
	}
	return any;
}

TEST_F_TIMEOUT(soak, healthy_clients_get_right_results, 48 * 3600)
{
	int64_t length = number_from_env("AQL_SOAK_SECONDS", 3, 47 * 3600) * SEC;
	int64_t end = now_ns() + length;
	int64_t interval = length / 2 < RESET_INTERVAL ? length / 2 : RESET_INTERVAL;
	struct soak soak = { .random = test_seed() };
	struct emu_counters before = emu_counters(self->pci);
	int64_t reset_at = now_ns() + interval;

	NEEDS_WAVE_SAVE();
	gpu_close(self->gpu);
	shorten_drain_timeout();
	ASSERT_TRUE(parameter_set(SLICE, SLICE_MS));

	while (tend_clients(&soak, now_ns() < end)) {
		sleep_ns(A_MOMENT / 2);
		if (now_ns() >= reset_at && now_ns() < end) {
			reset(&soak, self->pci);
			reset_at = now_ns() + interval;
		}
	}

	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		TH_LOG("%u %s", soak.played[i], roles[i].name);
	TH_LOG("%u ended by %u resets; %ju waves saved, %ju wave resets", soak.excused, soak.resets,
	       (uintmax_t)emu_since(self->pci, &before, "waves_saved"),
	       (uintmax_t)emu_since(self->pci, &before, "wave_resets"));
	EXPECT_EQ(0, soak.failed);
}

TEST_HARNESS_MAIN
