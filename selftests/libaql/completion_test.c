// SPDX-License-Identifier: GPL-2.0-only
/* No way of waiting says "done" for a kernel that faulted, never ran or still runs. */
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>

#include "libaql_test.h"

BOTH_MODES_FIXTURE(completion);

/* Runs @race on a new device each time, since a fault ends the file. It says if it was misled. */
static void expect_never_misled(struct __test_metadata *_metadata, uint32_t queue_flags,
				bool (*race)(struct context *context))
{
	unsigned int runs = scaled(200), misled = 0;

	for (unsigned int run = 0; run < runs; run++) {
		struct context context;

		ASSERT_TRUE(context_open(&context, 0, queue_flags));
		misled += race(&context);
		aql_device_close(context.device);
	}
	TH_LOG("%u false successes in %u runs", misled, runs);
	EXPECT_EQ(0U, misled);
}

static void launch_fault(const struct context *context, struct aql_signal *done)
{
	uint64_t nowhere = UNBOUND_ADDRESS;
	struct aql_launch store = launch_of(context->module, "store", 1, 1,
					    ARGS(&nowhere, &nowhere));

	store.done = done;
	OK(aql_launch(context->queue, &store));
}

/* The right answer is EIO. Any other failure ends the test. */
static bool is_false_success(int result)
{
	if (result && result != -EIO)
		OK(result);
	return !result;
}

static bool is_lost(const struct context *context)
{
	struct drm_aql_vm_status status;

	OK(aql_device_status(context->device, &status));
	return status.state != DRM_AQL_VM_OK;
}

static bool wait_late(struct context *context)
{
	struct aql_signal *done = new_signal(context, 1);

	launch_fault(context, done);
	require(eventually(!aql_signal_load(done) || is_lost(context)));
	return is_false_success(aql_signal_wait(done, NULL, SOON));
}

TEST_F_TIMEOUT(completion, late_wait_reports_the_fault, LONG_TIMEOUT)
{
	expect_never_misled(_metadata, variant->flags, wait_late);
}

struct sleeper {
	pthread_t thread;
	pid_t task;
	struct aql_signal *signal;
	struct aql_queue *queue;
	int result;
};

/* Waits for the signal or, without one, for the queue. */
static void *sleep_on(void *argument)
{
	struct sleeper *self = argument;

	poke(self->task, gettid());
	self->result = self->signal ? aql_signal_wait(self->signal, NULL, SOON) :
				      aql_queue_finish(self->queue, SOON);
	return NULL;
}

static void start_sleeper(struct sleeper *sleeper)
{
	require(!pthread_create(&sleeper->thread, NULL, sleep_on, sleeper));
	require(eventually(peek(sleeper->task) && sleeps_in(sleeper->task, SYS_ioctl)));
}

static bool sleep_through_fault(struct context *context)
{
	struct aql_launch good = launch_of(context->module, "nothing", 1, 1, NULL);
	struct sleeper sleeper = { .signal = new_signal(context, 2) };
	struct aql_watch watch = { .when.signal = sleeper.signal, .eventfd = eventfd(0, 0) };
	struct aql_signal *gate = close_gate(context);
	struct drm_aql_event event;

	good.done = sleeper.signal;
	OK(aql_launch(context->queue, &good));
	launch_fault(context, sleeper.signal);
	OK(aql_event_ring_create(context->device, 1, &watch.ring));
	OK(aql_watch_arm(&watch, NULL));
	start_sleeper(&sleeper);

	OK(aql_signal_store(gate, 0));
	pthread_join(sleeper.thread, NULL);
	require(eventually(OK(aql_event_ring_read(watch.ring, &event, 1))));
	close(watch.eventfd);
	return is_false_success(sleeper.result) || is_false_success(event.result);
}

TEST_F_TIMEOUT(completion, second_of_two_launches_faults, LONG_TIMEOUT)
{
	expect_never_misled(_metadata, variant->flags, sleep_through_fault);
}

static bool finish_after_fault(struct context *context)
{
	run(context, launch_of(context->module, "nothing", 1, 1, NULL));
	launch_fault(context, NULL);
	return is_false_success(aql_queue_finish(context->queue, SOON));
}

TEST_F_TIMEOUT(completion, finish_reports_the_fault, LONG_TIMEOUT)
{
	expect_never_misled(_metadata, variant->flags, finish_after_fault);
}

/* A kernel that runs until its flag is set. */
struct runner {
	uint32_t *flag, *finished;
	void *args[2];
	struct aql_launch launch;
};

static void init_runner(struct runner *runner, const struct context *context,
			struct aql_signal *done)
{
	runner->flag = new_memory(context, PAGE);
	runner->finished = runner->flag + 1;
	runner->args[0] = (void *)&runner->flag;
	runner->args[1] = (void *)&runner->finished;
	runner->launch = launch_of(context->module, "wait_for_flag", 1, 1, runner->args);
	runner->launch.done = done;
}

static bool launch_on_spent_signal(struct context *context)
{
	struct runner runner;
	bool misled;
	int error;

	init_runner(&runner, context, new_signal(context, 0));
	error = aql_launch(context->queue, &runner.launch);
	require(!error || error == -EINVAL);
	misled = !error && !aql_signal_wait(runner.launch.done, NULL, 0);
	poke(*runner.flag, 1);
	return misled;
}

TEST_F_TIMEOUT(completion, signal_is_zero_at_the_launch, LONG_TIMEOUT)
{
	expect_never_misled(_metadata, variant->flags, launch_on_spent_signal);
}

TEST_F(completion, signal_counts_no_more_packets_than_its_value)
{
	struct aql_launch batch[2] = { launch_of(CONTEXT->module, "nothing", 1, 1, NULL) };
	struct aql_signal *gate = close_gate(CONTEXT), *done = new_signal(CONTEXT, 1);
	union aql_packet packets[2];
	uint64_t index;

	batch[0].done = done;
	batch[1] = batch[0];
	packets[0] = packets[1] = packet_of(CONTEXT, batch[0]);
	FAILS(aql_launch_batch(CONTEXT->queue, batch, 2), EINVAL, "launch 1: cannot launch");
	FAILS(aql_queue_submit(CONTEXT->queue, packets, 2), EINVAL, "cannot count this packet");
	ASSERT_EQ(1U, aql_queue_amd(CONTEXT->queue)->write_dispatch_id);

	/* The refusals have left the one count, which a raw packet takes as a launch would. */
	OK(aql_queue_submit(CONTEXT->queue, packets, 1));
	FAILS(aql_launch(CONTEXT->queue, &batch[0]), EINVAL, "is 1, all for earlier packets");
	FAILS(aql_queue_barrier(CONTEXT->queue, NULL, 0, done), EINVAL, "cannot count");
	OK(aql_queue_reserve(CONTEXT->queue, 1, &index));
	FAILS(aql_queue_publish(CONTEXT->queue, index, packets), EINVAL, "cannot count");
	OK(aql_signal_store(gate, 0));
	OK(aql_queue_finish(CONTEXT->queue, SOON));
	EXPECT_EQ(0, aql_signal_load(done));

	OK(aql_signal_add(done, 2));
	OK(aql_launch_batch(CONTEXT->queue, batch, 2));
	OK(aql_signal_wait(done, NULL, SOON));
}

TEST_F(completion, host_cannot_complete_a_running_kernel)
{
	bool atomics = aql_device_info(CONTEXT->device)->features & DRM_AQL_DEVICE_PCIE_ATOMICS;
	struct aql_signal *done = new_signal(CONTEXT, 1);
	struct runner runner;

	init_runner(&runner, CONTEXT, done);
	OK(aql_launch(CONTEXT->queue, &runner.launch));
	FAILS(aql_signal_store(done, 0), EBUSY, "is unfinished");
	FAILS(aql_signal_store(done, 1), EBUSY, "is unfinished");
	FAILS(aql_signal_add(done, -1), EBUSY, "would reach 0");
	if (atomics) {
		OK(aql_signal_add(done, 1));
		OK(aql_signal_add(done, -1));
	} else {
		FAILS(aql_signal_add(done, 1), EBUSY, "without PCIe atomics");
	}
	FAILS(aql_signal_wait(done, NULL, 0), ETIME, "deadline");

	poke(*runner.flag, 1);
	OK(aql_signal_wait(done, NULL, SOON));
	EXPECT_EQ(1U, *runner.finished);
	OK(aql_signal_store(done, 1));
}

TEST_F(completion, wait_and_watch_agree_on_a_negative_value)
{
	struct aql_watch watch = {
		.when.signal = new_signal(CONTEXT, -1),
		.eventfd = eventfd(0, 0),
	};
	struct pollfd fired = { .fd = watch.eventfd, .events = POLLIN };

	OK(aql_watch_arm(&watch, NULL));
	EXPECT_EQ(0, poll(&fired, 1, 0));
	FAILS(aql_signal_wait(watch.when.signal, NULL, 0), ETIME, "deadline");
	OK(aql_signal_add(watch.when.signal, 1));
	EXPECT_EQ(1, poll(&fired, 1, 0));
	OK(aql_signal_wait(watch.when.signal, NULL, 0));
}

TEST_F(completion, destroyed_signal_does_not_complete_its_successor)
{
	struct aql_signal *gate = close_gate(CONTEXT), *old = new_signal(CONTEXT, 1), *fresh;
	uint64_t handle = aql_signal_handle(old);

	OK(aql_queue_barrier(CONTEXT->queue, NULL, 0, old));
	aql_signal_destroy(old);
	fresh = new_signal(CONTEXT, 1);
	OK(aql_signal_store(gate, 0));
	OK(aql_queue_finish(CONTEXT->queue, SOON));
	FAILS(aql_signal_wait(fresh, NULL, 0), ETIME, "deadline");
	/* Now that the packet has completed, the memory is used again. */
	EXPECT_EQ(handle, aql_signal_handle(new_signal(CONTEXT, 1)));
}

TEST_F(completion, kernel_of_a_destroyed_queue_is_not_done)
{
	struct aql_signal *running = new_signal(CONTEXT, 1), *behind = new_signal(CONTEXT, 1);
	struct runner runner;
	union aql_packet packet;

	init_runner(&runner, CONTEXT, running);
	packet = packet_of(CONTEXT, runner.launch);
	OK(aql_queue_submit(CONTEXT->queue, &packet, 1));
	OK(aql_queue_barrier(CONTEXT->queue, NULL, 0, behind));
	aql_queue_destroy(CONTEXT->queue);
	FAILS(aql_signal_wait(running, NULL, aql_deadline(A_MOMENT)), EPIPE, "destroyed");
	FAILS(aql_signal_wait(behind, NULL, aql_deadline(A_MOMENT)), EPIPE, "destroyed");
	OK(aql_signal_store(running, 1));
}

TEST_F(completion, no_other_launch_stands_in_for_a_skipped_one)
{
	struct aql_launch launch = launch_of(CONTEXT->module, "nothing", 1, 1, NULL);
	struct aql_watch watch = {
		.when.signal = new_signal(CONTEXT, 2),
		.eventfd = eventfd(0, 0),
	};

	launch.done = watch.when.signal;
	send_rejected(CONTEXT, CONTEXT->queue, launch.done);
	FAILS(aql_signal_wait(launch.done, CONTEXT->queue, SOON), EPIPE, "rejected packet 0");
	OK(aql_queue_skip(CONTEXT->queue));
	run(CONTEXT, launch);
	FAILS(aql_launch(CONTEXT->queue, &launch), EINVAL, "cannot count");
	FAILS(aql_signal_wait(launch.done, NULL, SOON), ECANCELED, "was skipped");
	FAILS(aql_watch_arm(&watch, NULL), ECANCELED, "was skipped");

	OK(aql_signal_store(launch.done, 1));
	OK(aql_launch(CONTEXT->queue, &launch));
	OK(aql_signal_wait(launch.done, NULL, SOON));
}

TEST_F(completion, repaired_packet_keeps_its_count)
{
	struct aql_launch launch = launch_of(CONTEXT->module, "nothing", 1, 1, NULL);
	union aql_packet good;

	launch.done = new_signal(CONTEXT, 1);
	good = packet_of(CONTEXT, launch);
	send_rejected(CONTEXT, CONTEXT->queue, launch.done);
	FAILS(aql_signal_wait(launch.done, CONTEXT->queue, SOON), EPIPE, "rejected packet 0");
	OK(aql_queue_publish(CONTEXT->queue, 0, &good));
	OK(aql_queue_resume(CONTEXT->queue));
	OK(aql_signal_wait(launch.done, NULL, SOON));
}

/* The driver fails the wait only once the packets before the rejected one have completed. */
TEST_F(completion, finish_hears_of_a_skip_by_another_thread)
{
	struct sleeper sleeper = { .queue = CONTEXT->queue };
	struct aql_signal *gate = close_gate(CONTEXT);

	send_rejected(CONTEXT, CONTEXT->queue, NULL);
	require(!pthread_create(&sleeper.thread, NULL, sleep_on, &sleeper));
	ASSERT_TRUE(eventually(peek(aql_queue_amd(CONTEXT->queue)->write_dispatch_id) == 3));
	OK(aql_signal_store(gate, 0));
	ASSERT_TRUE(eventually(!aql_queue_skip(CONTEXT->queue)));
	pthread_join(sleeper.thread, NULL);
	EXPECT_TRUE(sleeper.result == -ECANCELED || sleeper.result == -EPIPE);
}

static void run_profiled(const struct context *context, struct aql_launch *launch)
{
	struct aql_queue_options options = { .flags = context->queue_flags | AQL_QUEUE_PROFILING };
	struct aql_queue *queue;

	OK(aql_queue_create(context->device, &options, &queue));
	OK(aql_launch(queue, launch));
	OK(aql_queue_finish(queue, SOON));
}

TEST_F(completion, timestamps_of_an_earlier_use_are_gone)
{
	struct aql_launch launch = launch_of(CONTEXT->module, "nothing", 1, 1, NULL);

	launch.done = new_signal(CONTEXT, 1);
	run_profiled(CONTEXT, &launch);
	EXPECT_NE(0U, aql_signal_amd(launch.done)->end_ts);
	OK(aql_signal_store(launch.done, 1));
	run(CONTEXT, launch);
	EXPECT_EQ(0U, aql_signal_amd(launch.done)->start_ts);
	EXPECT_EQ(0U, aql_signal_amd(launch.done)->end_ts);
}

TEST_F(completion, times_are_of_one_completed_launch)
{
	struct aql_launch launch = launch_of(CONTEXT->module, "nothing", 1, 1, NULL);
	struct drm_aql_clocks before;
	struct aql_signal *gate;
	uint64_t start, end;

	launch.done = new_signal(CONTEXT, 2);
	FAILS(aql_signal_times(launch.done, &start, &end), EINVAL, "of 0 packets");
	run_profiled(CONTEXT, &launch);
	OK(aql_device_clocks(CONTEXT->device, &before));
	run_profiled(CONTEXT, &launch);
	OK(aql_signal_times(launch.done, &start, &end));
	EXPECT_LE(before.gpu_ticks, start);
	EXPECT_LE(start, end);

	gate = close_gate(CONTEXT);
	OK(aql_signal_store(launch.done, 1));
	OK(aql_launch(CONTEXT->queue, &launch));
	FAILS(aql_signal_times(launch.done, &start, &end), ETIME, "deadline");
	OK(aql_signal_store(gate, 0));
	OK(aql_queue_finish(CONTEXT->queue, SOON));
	FAILS(aql_signal_times(launch.done, &start, &end), ENODATA, "not profiling");
}

TEST_HARNESS_MAIN
