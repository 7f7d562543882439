// SPDX-License-Identifier: GPL-2.0-only
/*
 * A property test. Each round sends random launches to shared signals; some fault, are rejected or
 * hang. Observers then wait in every way there is. Whenever one is told of success, every kernel
 * that it waited for must have left its mark in memory, which only a good kernel does, at its end.
 * AQL_TEST_SEED chooses another run.
 */
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include "libaql_test.h"

#define QUEUES		2
#define SHARED_SIGNALS	2
#define MAX_JOBS	8
#define MAX_SIGNALS	(SHARED_SIGNALS + MAX_JOBS)
#define HANG_MS		50
/* In a round with a bad job, some waits can end only by their deadline. */
#define GIVE_UP_NS	(150 * MSEC)

enum kind { GOOD, SLOW, FAULTS, REJECTED, HANGS, KINDS };

enum way { SLEEP, POLL, ANY, ALL, WATCH, EVENT, FINISH, POLL_QUEUE, FUTURE, WAYS };

static const char *const way_names[WAYS] = {
	"sleep", "poll", "any", "all", "watch", "event ring", "finish", "poll queue", "future",
};

struct job {
	enum kind kind;
	unsigned int queue, signal;
	uint32_t *mark;
};

struct round {
	struct context context;
	struct aql_queue *queues[QUEUES];
	/* The shared ones, then the futures. */
	struct aql_signal *signals[MAX_SIGNALS], *gate;
	int64_t counts_left[SHARED_SIGNALS];
	unsigned int signal_count, job_count;
	struct job jobs[MAX_JOBS];
	/* Two flags that end SLOW and HANGS kernels, then a mark for each job. */
	uint32_t *words;
	/* With no bad job, every wait must succeed. */
	bool may_fail;
};

struct observer {
	const struct round *round;
	pthread_t thread;
	enum way way;
	unsigned int signal, other_signal, queue;
	int64_t deadline;
};

static uint64_t seed;
static unsigned int true_successes[WAYS], false_successes[WAYS], failures[WAYS];

static unsigned int below(unsigned int limit)
{
	return random_next(&seed) % limit;
}

/* Returns whether the launch is in the ring. */
static bool launch_job(struct round *round, struct job *job)
{
	const struct context *context = &round->context;
	struct aql_queue *queue = round->queues[job->queue];
	uint64_t before = aql_queue_amd(queue)->write_dispatch_id;
	uint64_t place = job->kind == FAULTS ? UNBOUND_ADDRESS : (uintptr_t)job->mark;
	uint32_t *flag = &round->words[job->kind == HANGS], one = 1;
	bool runs_on = job->kind == SLOW || job->kind == HANGS;
	struct aql_launch launch = launch_of(context->module, runs_on ? "wait_for_flag" : "store",
					     1, 1, runs_on ? ARGS(&flag, &place) :
							     ARGS(&place, &one));
	struct aql_grid_launch grid = {
		.grid_dim = launch.grid,
		.group_dim = launch.group,
		.launch_fence = AQL_LAUNCH_FENCE_DEFAULT,
		.queue = queue,
		.completion_future = &round->signals[round->signal_count],
	};
	union aql_packet packet;

	launch.done = round->signals[job->signal];
	launch.flags = below(2) ? AQL_LAUNCH_ANY_ORDER : 0;
	switch (below(4)) {
	case 0:
		aql_grid_launch(&grid, launch.kernel, launch.args);
		job->signal = round->signal_count++;
		break;
	case 1:
		packet = packet_of(context, launch);
		aql_queue_submit(queue, &packet, 1);
		break;
	default:
		aql_launch(queue, &launch);
	}
	return aql_queue_amd(queue)->write_dispatch_id != before;
}

/* The job's signal may well have no count left for it. The library must then refuse it. */
static void add_job(struct round *round, enum kind kind)
{
	struct job *job = &round->jobs[round->job_count];
	struct drm_aql_queue_update deadline = {
		.flags = DRM_AQL_UPDATE_DEADLINE,
		.deadline_ms = HANG_MS,
	};

	*job = (struct job){ kind, below(QUEUES), below(SHARED_SIGNALS),
			     &round->words[2 + round->job_count] };
	if (kind == HANGS)
		OK(aql_queue_update(round->queues[job->queue], &deadline));
	if (kind == REJECTED) {
		/* It goes past the library's checks, so here the test keeps the count. */
		if (round->counts_left[job->signal] < 1)
			return;
		send_rejected(&round->context, round->queues[job->queue],
			      round->signals[job->signal]);
	} else if (!launch_job(round, job)) {
		return;
	}
	if (job->signal < SHARED_SIGNALS)
		round->counts_left[job->signal]--;
	round->may_fail |= kind > SLOW;
	round->job_count++;
}

static bool is_done(const struct round *round, bool by_queue, unsigned int index)
{
	for (unsigned int i = 0; i < round->job_count; i++) {
		const struct job *job = &round->jobs[i];

		if ((by_queue ? job->queue : job->signal) == index && !peek(*job->mark))
			return false;
	}
	return true;
}

/* Polls the signal or, without one, the queue. */
static int poll_until(struct aql_signal *signal, struct aql_queue *queue, int64_t deadline)
{
	for (;;) {
		int result = signal ? aql_signal_wait(signal, NULL, 0) : aql_queue_finish(queue, 0);

		if (result != -ETIME || now_ns() >= deadline)
			return result;
		sleep_ns(MSEC);
	}
}

static int watch_signal(const struct observer *self, struct aql_signal *signal)
{
	struct aql_watch watch = { .when.signal = signal, .eventfd = eventfd(0, 0) };
	struct pollfd fired = { .fd = watch.eventfd, .events = POLLIN };
	int64_t left_ms = (self->deadline - now_ns()) / MSEC;
	struct drm_aql_event event = { .result = -ETIME };
	int result = 0;

	if (self->way == EVENT)
		result = aql_event_ring_create(self->round->context.device, 1, &watch.ring);
	result = result ?: aql_watch_arm(&watch, NULL);
	if (!result && poll(&fired, 1, left_ms > 0 ? (int)left_ms : 0) < 1)
		result = -ETIME;
	close(watch.eventfd);
	if (result)
		return result;
	if (self->way == WATCH)
		return aql_signal_wait(signal, NULL, 0);
	require_eq(1, aql_event_ring_read(watch.ring, &event, 1));
	return event.result;
}

/* Returns the wait's result, and in @done whether success was the truth just afterwards. */
static int wait_in_own_way(const struct observer *self, bool *done)
{
	const struct round *round = self->round;
	struct aql_signal *signal = round->signals[self->signal];
	struct aql_condition both[] = {
		{ .signal = signal }, { .signal = round->signals[self->other_signal] },
	};
	int result;

	switch (self->way) {
	case ANY:
		result = aql_wait_any(both, 2, self->deadline);
		*done = is_done(round, false, result == 1 ? self->other_signal : self->signal);
		return result;
	case ALL:
		result = aql_wait_all(both, 2, self->deadline);
		*done = is_done(round, false, self->signal) &&
			is_done(round, false, self->other_signal);
		return result;
	case FINISH:
		result = aql_queue_finish(round->queues[self->queue], self->deadline);
		*done = is_done(round, true, self->queue);
		return result;
	case POLL_QUEUE:
		result = poll_until(NULL, round->queues[self->queue], self->deadline);
		*done = is_done(round, true, self->queue);
		return result;
	case POLL:
		result = poll_until(signal, NULL, self->deadline);
		break;
	case WATCH:
	case EVENT:
		result = watch_signal(self, signal);
		break;
	default:
		result = aql_signal_wait(signal, NULL, self->deadline);
	}
	*done = is_done(round, false, self->signal);
	return result;
}

static void *observe(void *argument)
{
	const struct observer *self = argument;
	bool done;
	int result = wait_in_own_way(self, &done);
	unsigned int *tally = result < 0 ? failures : done ? true_successes : false_successes;

	if (!self->round->may_fail)
		OK(result);
	__atomic_fetch_add(&tally[self->way], 1, __ATOMIC_RELAXED);
	return NULL;
}

/* Starts one observer of each way. Only a round that has futures gets one for those. */
static unsigned int start_observers(const struct round *round, struct observer observers[WAYS])
{
	unsigned int futures = round->signal_count - SHARED_SIGNALS;
	unsigned int count = futures ? WAYS : FUTURE;

	for (unsigned int way = 0; way < count; way++) {
		observers[way] = (struct observer){
			.round = round,
			.way = way,
			.signal = way == FUTURE ? SHARED_SIGNALS + below(futures) :
						  below(SHARED_SIGNALS),
			.other_signal = below(round->signal_count),
			.queue = below(QUEUES),
			.deadline = aql_deadline(round->may_fail ? GIVE_UP_NS : PATIENCE),
		};
		require(!pthread_create(&observers[way].thread, NULL, observe, &observers[way]));
	}
	return count;
}

static void join_observers(struct observer observers[WAYS], unsigned int count)
{
	while (count--)
		pthread_join(observers[count].thread, NULL);
}

static void set_up(struct round *round, uint32_t queue_flags)
{
	struct context *context = &round->context;
	bool with_bad_jobs = below(3);

	require(context_open(context, 0, queue_flags));
	round->words = new_memory(context, PAGE);
	round->gate = new_signal(context, 1);
	for (unsigned int i = 0; i < QUEUES; i++) {
		round->queues[i] = i ? new_queue(context, PATIENCE) : context->queue;
		OK(aql_queue_barrier(round->queues[i], &round->gate, 1, NULL));
	}
	for (; round->signal_count < SHARED_SIGNALS; round->signal_count++) {
		round->counts_left[round->signal_count] = 1 + below(3);
		round->signals[round->signal_count] =
			new_signal(context, round->counts_left[round->signal_count]);
	}
	for (unsigned int i = 0; i < MAX_JOBS; i++)
		add_job(round, with_bad_jobs && !below(3) ? FAULTS + below(KINDS - FAULTS) :
							    below(FAULTS));
	/* Barriers use up the counts that no job has taken. */
	for (unsigned int i = 0; i < SHARED_SIGNALS; i++) {
		for (; round->counts_left[i] > 0; round->counts_left[i]--)
			aql_queue_barrier(round->queues[0], NULL, 0, round->signals[i]);
		round->may_fail |= round->counts_left[i] < 0;
	}
}

static void play_round(uint32_t queue_flags)
{
	struct observer observers[WAYS];
	struct round round = {};
	unsigned int count;

	set_up(&round, queue_flags);

	/* These observers are asleep, or about to be, when the kernels start. */
	count = start_observers(&round, observers);
	sleep_ns(below(10) * MSEC);
	OK(aql_signal_store(round.gate, 0));
	sleep_ns(below(10) * MSEC);
	poke(round.words[0], 1);
	join_observers(observers, count);

	/* These come late. */
	join_observers(observers, start_observers(&round, observers));

	poke(round.words[1], 1);
	aql_device_close(round.context.device);
}

BOTH_MODES_FIXTURE(outcome);

TEST_F_TIMEOUT(outcome, no_observer_sees_a_false_success, LONG_TIMEOUT)
{
	unsigned int rounds = scaled(200);

	seed = test_seed();
	TH_LOG("seed %llu, %u rounds", (unsigned long long)seed, rounds);
	while (rounds--)
		play_round(variant->flags);

	for (unsigned int way = 0; way < WAYS; way++) {
		TH_LOG("%s: %u true successes, %u false, %u failures", way_names[way],
		       true_successes[way], false_successes[way], failures[way]);
		EXPECT_EQ(0U, false_successes[way]);
		EXPECT_GT(true_successes[way], 0U);
		EXPECT_GT(failures[way], 0U);
	}
}

TEST_HARNESS_MAIN
