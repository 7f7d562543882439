// SPDX-License-Identifier: GPL-2.0-only
/* What the scheduler owes each client under either loader. wave_save_test.c has the rest. */
#include <errno.h>

#include "fixtures.h"
#include "neighbour.h"

ONE_MODE_FIXTURE(turns, DRM_AQL_QUEUE_DIRECT);

/* A later packet of the queue opens the gate, and may start while the first kernel runs. */
static int open_from_behind(const struct queue *queue, struct gate *gate)
{
	return queue_run(queue, without_barrier_bit(dispatch(queue->gpu, "count", &gate->open)));
}

/* With every slot held, another queue has all of them asked to drain. */
TEST_F(turns, later_kernel_starts_after_neighbours_have_come_and_gone)
{
	uint32_t others = self->gpu->limits.resident_queues - 1;
	struct gate *gate = queue_hold(self->queue, NULL), *gates[64];
	struct queue *passing = queue_new(gpu_open(), DRM_AQL_QUEUE_CHECKED);
	struct gpu *gpu = NULL;

	for (uint32_t i = 0; i < others; i++) {
		gpu = i % 4 ? gpu : gpu_open();
		gates[i] = queue_hold(queue_new(gpu, DRM_AQL_QUEUE_CHECKED), NULL);
	}
	queue_submit(passing, barrier_on(NULL));
	sleep_ns(2 * A_MOMENT);
	ASSERT_EQ(0, queue_destroy(passing));

	EXPECT_EQ(0, open_from_behind(self->queue, gate));
	for (uint32_t i = 0; i < others; i++)
		poke(gates[i]->open, 1);
}

TEST_F(turns, later_kernel_starts_while_a_neighbour_stays)
{
	struct gate *gate = queue_hold(self->queue, NULL);
	struct neighbour *neighbour = neighbour_start();

	sleep_ns(2 * A_MOMENT);
	EXPECT_EQ(0, open_from_behind(self->queue, gate));
	EXPECT_TRUE(neighbour_finish(neighbour));
}

TEST_F(turns, later_kernel_starts_while_another_user_waits)
{
	bool *submitted = map_shared(sizeof(*submitted));
	struct gate *gate;
	pid_t other;

	NEEDS_ROOT();
	gate = queue_hold(self->queue, NULL);
	other = spawn();
	if (!other) {
		struct aql_amd_signal *done;
		struct queue *queue;

		become_nobody();
		queue = queue_new(gpu_open(), DRM_AQL_QUEUE_CHECKED);
		done = queue_submit(queue, barrier_on(NULL));
		poke(*submitted, true);
		_exit(!!queue_wait(queue, done));
	}
	ASSERT_TRUE(eventually(peek(*submitted)));
	sleep_ns(A_MOMENT);
	EXPECT_EQ(0, open_from_behind(self->queue, gate));
	EXPECT_EQ(0, reap(other));
}

TEST_F(turns, later_kernel_starts_after_a_pause)
{
	struct gate *gate;

	NEEDS(!emu_lacks(self->pci, "drain_withdraws"), "a card that withdraws drains");
	gate = queue_hold(self->queue, NULL);
	ASSERT_EQ(0, queue_update(self->queue, DRM_AQL_UPDATE_PAUSE));
	sleep_ns(A_MOMENT);
	ASSERT_EQ(0, queue_update(self->queue, DRM_AQL_UPDATE_RESUME));
	EXPECT_EQ(0, open_from_behind(self->queue, gate));
}

TEST_F(turns, later_kernel_starts_after_a_change_of_priority)
{
	struct gate *gate = queue_hold(self->queue, NULL);

	ASSERT_EQ(0, gpu_call(self->gpu, QUEUE_UPDATE, queue_update, .queue_id = self->queue->id,
			      .flags = DRM_AQL_UPDATE_PRIORITY, .priority = DRM_AQL_PRIORITY_LOW));
	EXPECT_EQ(0, open_from_behind(self->queue, gate));
}

static uint32_t deadline_ms(void)
{
	return scaled(1000);
}

static struct aql_amd_signal *wait_four_deadlines(const struct queue *queue)
{
	struct aql_amd_signal *done;

	require_eq(0, queue_set_deadline(queue, deadline_ms()));
	done = queue_submit(queue, dispatch(queue->gpu, "nop"));
	sleep_ns(4 * MSEC * deadline_ms());
	return done;
}

TEST_F(turns, deadline_does_not_count_while_a_neighbour_fills_the_chip)
{
	struct neighbour *hog = neighbour_start(.fills_chip = true);
	struct aql_amd_signal *done = wait_four_deadlines(self->queue);

	EXPECT_TRUE(neighbour_finish(hog));
	EXPECT_EQ(0, queue_wait(self->queue, done));
}

/* A process does not take turns with itself, so this packet really does wait. */
TEST_F(turns, deadline_does_not_count_while_its_own_file_fills_the_chip)
{
	struct aql_amd_signal *held, *done;
	struct gate *gate = queue_fill_chip(queue_new(self->gpu, DRM_AQL_QUEUE_DIRECT), &held);

	done = wait_four_deadlines(self->queue);
	EXPECT_EQ(1, peek(done->value));
	poke(gate->open, 1);
	EXPECT_EQ(0, queue_wait(self->queue, done));
}

/* Runs @count kernels beside the queue's first, a tenth of a deadline apart. */
static void overtake(const struct queue *queue, uint32_t count)
{
	uint32_t *runs = gpu_alloc(queue->gpu, sizeof(*runs));

	for (uint32_t i = 1; i <= count; i++) {
		queue_send(queue, without_barrier_bit(dispatch(queue->gpu, "count", runs)));
		require(eventually(peek(*runs) == i));
		sleep_ns(MSEC * deadline_ms() / 10);
	}
}

TEST_F(turns, read_index_and_deadline_go_by_the_oldest_unfinished_packet)
{
	struct drm_aql_queue_status status;
	struct aql_amd_signal *done;
	int64_t start;

	queue_hold(self->queue, &done);
	overtake(self->queue, 6);
	status = queue_status(self->queue);
	EXPECT_EQ(0, status.read_index);
	EXPECT_EQ(0, status.oldest_index);
	EXPECT_EQ(7, status.write_index);
	EXPECT_EQ(DRM_AQL_WAITS_FOR_NOTHING, status.waits_for);

	start = now_ns();
	ASSERT_EQ(0, queue_set_deadline(self->queue, deadline_ms()));
	while (queue_status(self->queue).state == DRM_AQL_QUEUE_RUNNING) {
		queue_send(self->queue, without_barrier_bit(dispatch(self->gpu, "nop")));
		sleep_ns(MSEC * deadline_ms() / 5);
	}
	EXPECT_EQ(-EPIPE, queue_wait(self->queue, done));
	EXPECT_LE(MSEC * deadline_ms(), now_ns() - start);
	EXPECT_EQ(DRM_AQL_QUEUE_HUNG, queue_status(self->queue).state);
}

TEST_F(turns, deadline_starts_again_with_each_packet)
{
	enum { KERNELS = 12, DEADLINE_MS = 400 };
	struct gate *gates = gpu_alloc(self->gpu, KERNELS * sizeof(*gates));
	struct aql_amd_signal *done;

	ASSERT_EQ(0, queue_set_deadline(self->queue, DEADLINE_MS));
	for (int i = 0; i < KERNELS; i++)
		done = queue_submit(self->queue, dispatch(self->gpu, "hold", &gates[i]));
	for (int i = 0; i < KERNELS; i++) {
		sleep_ns(DEADLINE_MS * MSEC / 8);
		poke(gates[i].open, 1);
	}
	EXPECT_EQ(0, queue_wait(self->queue, done));
	EXPECT_EQ(KERNELS, queue_status(self->queue).read_index);
}

struct race {
	sem_t start;
	uint32_t ready, trips;
	bool over;
	struct {
		uint32_t trips;
		int64_t slowest;
	} runners[60];
};

static void run_round_trips(struct race *race, unsigned int number)
{
	struct queue *queue = queue_new(gpu_open(), DRM_AQL_QUEUE_DIRECT);
	struct aql_amd_signal *done = signal_new(queue->gpu, 0);
	union aql_packet nop = with_signal(dispatch(queue->gpu, "nop"), done);

	__atomic_add_fetch(&race->ready, 1, __ATOMIC_SEQ_CST);
	require_eq(0, sem_wait(&race->start));
	while (!peek(race->over)) {
		int64_t took = -now_ns();

		poke(done->value, 1);
		require_eq(0, queue_send(queue, nop));
		require_eq(0, queue_wait(queue, done));
		took += now_ns();
		race->runners[number].trips++;
		__atomic_add_fetch(&race->trips, 1, __ATOMIC_SEQ_CST);
		if (took > race->runners[number].slowest)
			race->runners[number].slowest = took;
	}
	/* A file that is closed runs a pass, which the test would take for a waker's. */
	__atomic_sub_fetch(&race->ready, 1, __ATOMIC_SEQ_CST);
	require_eq(0, sem_wait(&race->start));
}

static void release_all(struct race *race, unsigned int count)
{
	while (count--)
		require_eq(0, sem_post(&race->start));
}

TEST_F_TIMEOUT(turns, many_processes_get_even_numbers_of_round_trips, LONG_TIMEOUT)
{
	const unsigned int count = 20 + scaled(40);
	struct race *race = map_shared(sizeof(*race));
	uint32_t fewest = UINT32_MAX, most = 0;
	pid_t children[ARRAY_SIZE(race->runners)];
	double sum = 0, squares = 0;
	int64_t slowest = 0;
	char *trace;

	NEEDS_ROOT();
	ASSERT_EQ(0, sem_init(&race->start, true, 0));
	for (unsigned int i = 0; i < count; i++) {
		children[i] = spawn();
		if (!children[i]) {
			run_round_trips(race, i);
			_exit(0);
		}
	}
	ASSERT_TRUE(eventually(peek(race->ready) == count));
	ASSERT_TRUE(trace_start("aql:aql_sched_pass"));
	release_all(race, count);
	/* The race ends after a number of trips, so that a slow machine gives as large a sample. */
	while (peek(race->trips) < count * (150 + scaled(100)))
		sleep_ns(A_MOMENT);
	poke(race->over, true);
	ASSERT_TRUE(eventually(!peek(race->ready)));
	trace = trace_stop();
	release_all(race, count);

	for (unsigned int i = 0; i < count; i++) {
		EXPECT_EQ(0, reap(children[i]));
		sum += race->runners[i].trips;
		squares += (double)race->runners[i].trips * race->runners[i].trips;
		fewest = race->runners[i].trips < fewest ? race->runners[i].trips : fewest;
		most = race->runners[i].trips > most ? race->runners[i].trips : most;
		slowest = race->runners[i].slowest > slowest ? race->runners[i].slowest : slowest;
	}
	TH_LOG("%u processes: %u to %u trips each, Jain's index %.2f, the slowest in %jd ms", count,
	       fewest, most, sum * sum / count / squares, (intmax_t)(slowest / MSEC));
	/* They compete for the processors too, so this is less even than their time on the card. */
	EXPECT_TRUE(sum * sum / count / squares > 0.7);
	EXPECT_LT(1, fewest);
	EXPECT_LT(0, count_matches(trace, "aql_sched_pass:"));
	EXPECT_EQ(0, count_matches(trace, "turns_test-"));
	free(trace);
}

static int64_t busy_ns(const struct gpu *gpu)
{
	return gpu_fdinfo_number(gpu, "drm-engine-compute:");
}

TEST_F(turns, account_leaves_out_time_in_which_a_queue_is_idle_or_blocked)
{
	struct aql_amd_signal *dependency = signal_new(self->gpu, 1);

	sleep_ns(A_MOMENT);
	queue_submit(self->queue, barrier_on(dependency));
	sleep_ns(2 * A_MOMENT);
	EXPECT_TRUE(queue_is_resident(self->queue));
	EXPECT_EQ(0, busy_ns(self->gpu));
}

/* The queue is new and idle, so the scheduler has to hear of its doorbell first. */
TEST_F(turns, account_agrees_with_the_card)
{
	uint32_t pasid = gpu_fdinfo_number(self->gpu, "aql-pasid:");
	struct aql_amd_signal *done;
	int64_t counted, accounted;
	struct gate *gate;

	NEEDS_EMULATOR();
	/* A PASID is used again after the module has been reloaded. */
	counted = -emu_resident_ns(self->pci, pasid);
	gate = queue_hold(self->queue, &done);
	sleep_ns(SEC / 2);
	poke(gate->open, 1);
	ASSERT_EQ(0, queue_wait(self->queue, done));
	sleep_ns(2 * A_MOMENT);

	counted += emu_resident_ns(self->pci, pasid);
	accounted = busy_ns(self->gpu);
	TH_LOG("accounted %jd ns of %jd", (intmax_t)accounted, (intmax_t)counted);
	EXPECT_LT(llabs(accounted - counted), counted / 4);
}

TEST_F(turns, account_leaves_out_time_in_which_a_queue_finds_no_room)
{
	struct aql_amd_signal *held, *done;
	struct gate *gate = queue_fill_chip(queue_new(gpu_open(), DRM_AQL_QUEUE_DIRECT), &held);

	done = queue_submit(self->queue, dispatch(self->gpu, "nop"));
	sleep_ns(4 * A_MOMENT);
	EXPECT_EQ(0, busy_ns(self->gpu));
	poke(gate->open, 1);
	EXPECT_EQ(0, queue_wait(self->queue, done));
}

TEST_HARNESS_MAIN
