// SPDX-License-Identifier: GPL-2.0-only
/* Interrupts that are lost, that nobody asked for, or that do not stop. */
#include "clients.h"

/* One burst of the kernel's rate limit and its summary, twice over. */
#define FEW_LINES	22

DISRUPTIVE_FIXTURE(interrupt);

static void require_short_log(int log)
{
	char *messages = log_read(log);

	require(count_matches(messages, "\n") <= FEW_LINES);
	free(messages);
}

TEST_F(interrupt, lost_one_is_made_up_for_by_the_next)
{
	struct queue *queue = queue_new(self->gpu, DRM_AQL_QUEUE_CHECKED);
	struct aql_amd_signal *done = signal_new(self->gpu, 1);
	struct emu_counters before = emu_counters(self->pci);
	int eventfd = eventfd_new();

	watch(self->gpu, done, eventfd);
	emu_request(self->pci, "inject lose_interrupts");
	ASSERT_EQ(0, queue_ring(queue, queue_push(queue, with_signal(barrier_on(NULL), done))));
	ASSERT_TRUE(eventually(emu_since(self->pci, &before, "ih_entries")));
	/* A wait looks at the value before it sleeps. */
	EXPECT_EQ(0, signal_wait(self->gpu, done));

	emu_request(self->pci, "clear lose_interrupts");
	EXPECT_TRUE(queue_works(queue));
	EXPECT_EQ(1, eventfd_take(eventfd, PATIENCE));
}

TEST_F(interrupt, lost_one_does_not_turn_success_into_a_timeout)
{
	struct queue *queue = queue_new(self->gpu, DRM_AQL_QUEUE_CHECKED);
	struct aql_amd_signal *done;
	struct gate *gate = queue_hold(queue, &done);
	pid_t opener;

	emu_request(self->pci, "inject lose_interrupts");
	opener = spawn();
	if (!opener) {
		require(eventually(peek(done->waiters)));
		poke(gate->open, 1);
		_exit(0);
	}
	EXPECT_EQ(0, wait_condition(self->gpu, done->event_id, DRM_AQL_CONDITION_EQ, 0, 3 * SEC));
	EXPECT_EQ(0, reap(opener));

	emu_request(self->pci, "clear lose_interrupts");
	EXPECT_TRUE(queue_works(queue));
}

TEST_F(interrupt, unwanted_ones_wake_nobody)
{
	static const char *const events[] = { "spurious", "unknown", "stray" };
	struct client *bystander = client_start(self->pci);
	int log = log_follow();

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		struct emu_counters before = emu_counters(self->pci);

		for (int round = 0; round < 20; round++)
			emu_request(self->pci, "raise %s 50", events[i]);
		emu_settle(self->pci);
		EXPECT_LT(0, emu_since(self->pci, &before, "interrupts"));
	}
	EXPECT_EQ(0, signal_wake_count(bystander->gpu, bystander->pending->event_id));
	client_finish(bystander);
	require_short_log(log);
}

TEST_F(interrupt, work_goes_on_in_a_flood)
{
	struct client *bystander = client_start(self->pci);
	struct emu_counters before = emu_counters(self->pci);
	int log = log_follow();

	emu_request(self->pci, "inject interrupt_flood");
	ASSERT_TRUE(eventually(emu_since(self->pci, &before, "ih_entries") > 10000));
	for (int i = 0; i < 20; i++)
		ASSERT_TRUE(queue_works(bystander->checked));
	client_finish(bystander);
	EXPECT_TRUE(device_works(self->pci));

	emu_request(self->pci, "clear interrupt_flood");
	emu_settle(self->pci);
	EXPECT_TRUE(device_works(self->pci));
	EXPECT_EQ(0, emu_since(self->pci, &before, "resets"));
	require_short_log(log);
}

TEST_HARNESS_MAIN
