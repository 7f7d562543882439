// SPDX-License-Identifier: GPL-2.0-only
/* aql_queue_finish() as a poll, in many threads, and after a fault. */
#include <pthread.h>

#include "libaql_test.h"

#define CALLS	300

BOTH_MODES_FIXTURE(finish);

static uint64_t packets_sent(const struct context *context)
{
	return peek(aql_queue_amd(context->queue)->write_dispatch_id);
}

/* Starts a kernel that runs until the first of the words that this returns is set. */
static uint32_t *start_kernel(const struct context *context, uint32_t flags,
			      struct aql_signal *done)
{
	uint32_t *flag = new_memory(context, PAGE), *finished = flag + 1;
	struct aql_launch launch = launch_of(context->module, "wait_for_flag", 1, 1,
					     ARGS(&flag, &finished));

	launch.flags = flags;
	launch.done = done;
	OK(aql_launch(context->queue, &launch));
	return flag;
}

TEST_F(finish, poll_takes_no_slot_and_is_right)
{
	struct aql_signal *signals[] = { NULL, new_signal(CONTEXT, 1) };

	EXPECT_EQ(0, aql_queue_finish(CONTEXT->queue, 0));
	for (size_t round = 0; round < ARRAY_SIZE(signals); round++) {
		uint32_t *words = start_kernel(CONTEXT, 0, signals[round]);

		for (int i = 0; i < CALLS; i++)
			require_eq(-ETIME, aql_queue_finish(CONTEXT->queue, 0));
		poke(words[0], 1);
		ASSERT_TRUE(eventually(!aql_queue_finish(CONTEXT->queue, 0)));
		EXPECT_EQ(1U, words[1]);
		for (int i = 0; i < CALLS; i++)
			require_eq(0, aql_queue_finish(CONTEXT->queue, 0));
		ASSERT_EQ(round + 1, packets_sent(CONTEXT));
	}
}

TEST_F(finish, first_poll_after_a_wait_succeeds)
{
	struct aql_signal *done = new_signal(CONTEXT, 1);

	poke(*start_kernel(CONTEXT, 0, done), 1);
	OK(aql_signal_wait(done, NULL, SOON));
	EXPECT_EQ(0, aql_queue_finish(CONTEXT->queue, 0));
}

/* The last kernel overtakes the first, so its signal says nothing about the queue. */
TEST_F(finish, polls_share_one_fence_behind_a_kernel_in_any_order)
{
	struct aql_signal *done = new_signal(CONTEXT, 1);
	uint32_t *first = start_kernel(CONTEXT, 0, NULL);
	uint32_t *last = start_kernel(CONTEXT, AQL_LAUNCH_ANY_ORDER, done);

	poke(last[0], 1);
	ASSERT_TRUE(eventually(peek(last[1])));
	for (int i = 0; i < CALLS; i++)
		require_eq(-ETIME, aql_queue_finish(CONTEXT->queue, 0));
	EXPECT_EQ(3U, packets_sent(CONTEXT));
	poke(*first, 1);
	EXPECT_TRUE(eventually(!aql_queue_finish(CONTEXT->queue, 0)));
}

static unsigned int arrived, failed;

static void *finish_queue(void *queue)
{
	__atomic_fetch_add(&arrived, 1, __ATOMIC_RELAXED);
	if (aql_queue_finish(queue, aql_deadline(4 * PATIENCE)))
		__atomic_fetch_add(&failed, 1, __ATOMIC_RELAXED);
	return NULL;
}

TEST_F_TIMEOUT(finish, more_threads_than_a_signal_may_have_waiters, LONG_TIMEOUT)
{
	struct aql_queue_options options = { .flags = variant->flags, .slots = 1024 };
	pthread_t threads[CALLS];
	struct aql_signal *gate;

	ASSERT_GT(CALLS, (int)aql_device_limits(CONTEXT->device)->max_signal_watches);
	OK(aql_queue_create(CONTEXT->device, &options, &CONTEXT->queue));
	gate = close_gate(CONTEXT);
	for (int i = 0; i < CALLS; i++)
		require(!pthread_create(&threads[i], NULL, finish_queue, CONTEXT->queue));
	ASSERT_TRUE(eventually(peek(arrived) == CALLS));
	sleep_ns(4 * A_MOMENT);
	OK(aql_signal_store(gate, 0));
	for (int i = 0; i < CALLS; i++)
		pthread_join(threads[i], NULL);
	EXPECT_EQ(0U, failed);
}

TEST_F(finish, first_finish_after_a_fault_names_it_and_the_kernel)
{
	uint64_t nowhere = UNBOUND_ADDRESS;
	struct aql_launch store = launch_of(CONTEXT->module, "store", 1, 1,
					    ARGS(&nowhere, &nowhere));
	struct drm_aql_queue_status status;

	OK(aql_launch(CONTEXT->queue, &store));
	ASSERT_TRUE(eventually(!OK(aql_queue_status(CONTEXT->queue, &status)) &&
			       status.state == DRM_AQL_QUEUE_LOST));
	FAILS(aql_queue_finish(CONTEXT->queue, 0), EIO, "kernels: store");
	FAILS(aql_queue_finish(CONTEXT->queue, SOON), EIO, "write to the page at 0x1000000000");
	EXPECT_NE(NULL, strstr(aql_error(), "; packet")) TH_LOG("%s", aql_error());
	EXPECT_NE(NULL, strstr(aql_error(), "kernels: store")) TH_LOG("%s", aql_error());
}

TEST_HARNESS_MAIN
