// SPDX-License-Identifier: GPL-2.0-only
/* Watches, which tie signals to an eventfd, and the rings that say which of them fired. */
#include <liburing.h>
#include <sys/epoll.h>
#include <sys/resource.h>

#include "fixtures.h"

GPU_FIXTURE(watch);
QUEUE_FIXTURE(event_loop);

static int disarm(const struct gpu *gpu, uint32_t watch)
{
	return gpu_call(gpu, SIGNAL_DISARM, destroy, .id = watch);
}

static void complete(const struct queue *queue, const struct aql_amd_signal *signal)
{
	require_eq(0, queue_send(queue, with_signal(barrier_on(NULL), signal)));
}

TEST_F(watch, one_shot_fires_once)
{
	struct aql_amd_signal *signal = signal_new(self->gpu, 1);
	int fd = eventfd_new();
	uint32_t id = watch(self->gpu, signal, fd);

	signal_store(self->gpu, signal, 0);
	ASSERT_EQ(0, signal_notify(self->gpu, signal->event_id));
	EXPECT_EQ(1, eventfd_take(fd, 0));
	EXPECT_EQ(-ENOENT, disarm(self->gpu, id));
}

TEST_F(watch, persistent_fires_while_true_until_disarmed)
{
	struct aql_amd_signal *signal = signal_new(self->gpu, 0);
	int fd = eventfd_new();
	uint32_t id = watch(self->gpu, signal, fd, .flags = DRM_AQL_ARM_PERSISTENT);

	EXPECT_EQ(1, eventfd_take(fd, 0));
	signal_store(self->gpu, signal, 1);
	EXPECT_EQ(0, eventfd_take(fd, 0));
	signal_store(self->gpu, signal, 0);
	signal_store(self->gpu, signal, 0);
	EXPECT_EQ(2, eventfd_take(fd, 0));

	ASSERT_EQ(0, disarm(self->gpu, id));
	ASSERT_EQ(0, signal_notify(self->gpu, signal->event_id));
	EXPECT_EQ(0, eventfd_take(fd, 0));
	EXPECT_EQ(0, signal->waiters);
}

TEST_F(watch, outlives_the_descriptor_that_armed_it)
{
	struct aql_amd_signal *signal = signal_new(self->gpu, 1);
	int fd = eventfd_new(), copy = dup(fd);

	watch(self->gpu, signal, fd);
	close(fd);
	signal_store(self->gpu, signal, 0);
	EXPECT_EQ(1, eventfd_take(copy, 0));
}

TEST_F(watch, fails_when_its_signal_is_destroyed)
{
	struct aql_amd_signal *signal = signal_new(self->gpu, 1);
	struct event_ring ring = event_ring_new(self->gpu, 1);
	int fd = eventfd_new();
	uint32_t id = watch(self->gpu, signal, fd, .flags = DRM_AQL_ARM_PERSISTENT,
			    .event_ring = ring.id, .cookie = UINT64_MAX);
	struct drm_aql_event event;

	/* The ring lasts as long as the watch. */
	ASSERT_EQ(0, gpu_call(self->gpu, EVENT_RING_DESTROY, destroy, .id = ring.id));
	ASSERT_EQ(0, signal_destroy(self->gpu, signal->event_id));
	EXPECT_EQ(1, eventfd_take(fd, 0));
	ASSERT_TRUE(event_ring_take(&ring, &event));
	EXPECT_EQ(-EIDRM, event.result);
	EXPECT_EQ(UINT64_MAX, event.cookie);
	EXPECT_EQ(-ENOENT, disarm(self->gpu, id));
}

TEST_F(watch, persistent_has_one_unread_event_at_most)
{
	struct aql_amd_signal *signal = signal_new(self->gpu, 1);
	struct event_ring ring = event_ring_new(self->gpu, 1);
	struct drm_aql_event event;

	watch(self->gpu, signal, eventfd_new(), .flags = DRM_AQL_ARM_PERSISTENT,
	      .event_ring = ring.id);
	for (int round = 0; round < 3; round++) {
		signal_store(self->gpu, signal, 0);
		signal_store(self->gpu, signal, 0);
		EXPECT_TRUE(event_ring_take(&ring, &event));
		EXPECT_FALSE(event_ring_take(&ring, &event));
	}
	EXPECT_EQ(0, ring.counters->overflows);
}

TEST_F(watch, full_ring_counts_overflows_and_still_wakes)
{
	struct aql_amd_signal *met = signal_new(self->gpu, 0);
	struct event_ring ring = event_ring_new(self->gpu, 2);
	char *beyond = gpu_alloc(self->gpu, PAGE);
	int fd = eventfd_new();

	for (int i = 0; i < 5; i++)
		watch(self->gpu, met, fd, .event_ring = ring.id, .cookie = i);
	EXPECT_EQ(5, eventfd_take(fd, 0));
	EXPECT_EQ(2, ring.counters->tail);
	EXPECT_EQ(3, ring.counters->overflows);
	EXPECT_EQ(1, ring.events[1].cookie);

	/* The counters are in the caller's memory, so the kernel cannot trust them. */
	ring.counters->head = ring.counters->tail = 1ULL << 40 | 7;
	watch(self->gpu, met, fd, .event_ring = ring.id, .cookie = UINT64_MAX);
	EXPECT_EQ(1, eventfd_take(fd, 0));
	EXPECT_TRUE(is_zero(beyond, PAGE));
}

TEST_F(event_loop, watch_armed_after_completion_fires_at_once)
{
	struct aql_amd_signal *done = queue_submit(self->queue, dispatch(self->gpu, "nop"));
	int fd = eventfd_new();

	ASSERT_TRUE(eventually(signal_wake_count(self->gpu, done->event_id)));
	watch(self->gpu, done, fd);
	EXPECT_EQ(1, eventfd_take(fd, 0));
}

/* More watches than the interrupt handler tests by itself. */
TEST_F(event_loop, completion_fires_every_watch_of_a_crowded_signal)
{
	/* Reading the wake count takes a watch too. */
	uint32_t count = self->gpu->limits.max_signal_watches - 1;
	struct aql_amd_signal *signal = signal_new(self->gpu, 1);
	int fd = eventfd_new();

	for (uint32_t i = 0; i < count; i++)
		watch(self->gpu, signal, fd, .flags = DRM_AQL_ARM_PERSISTENT);
	for (uint64_t round = 1; round <= 3; round++) {
		poke(signal->value, 1);
		complete(self->queue, signal);
		EXPECT_TRUE(eventfd_reaches(fd, count));
		EXPECT_EQ(round, signal_wake_count(self->gpu, signal->event_id));
	}
}

TEST_F(event_loop, ring_names_the_few_of_many_signals_that_fired)
{
	enum { SIGNALS = 32768, STEP = 4095 };
	const struct rlimit few_descriptors = { 1024, 1024 };
	struct aql_amd_signal **signals = map_shared(SIGNALS * sizeof(void *));
	struct event_ring ring = event_ring_new(self->gpu, 4);
	int fd = eventfd_new();
	struct drm_aql_event event;

	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &few_descriptors));
	for (int i = 0; i < SIGNALS; i++) {
		signals[i] = signal_new(self->gpu, 1);
		watch(self->gpu, signals[i], fd, .event_ring = ring.id, .cookie = i);
	}
	EXPECT_TRUE(signal_stays_pending(self->gpu, signals[SIGNALS - 1]));

	for (int i = SIGNALS - 1; i >= 0; i -= STEP) {
		complete(self->queue, signals[i]);
		ASSERT_EQ(1, eventfd_take(fd, PATIENCE));
		ASSERT_TRUE(event_ring_take(&ring, &event));
		EXPECT_EQ(i, event.cookie);
		EXPECT_EQ(signals[i]->event_id, event.signal_id);
		EXPECT_EQ(0, event.result);
	}
	EXPECT_FALSE(event_ring_take(&ring, &event));
}

TEST_F(event_loop, persistent_watch_serves_io_uring)
{
	struct aql_amd_signal *signal = signal_new(self->gpu, 1);
	struct __kernel_timespec patience = { .tv_sec = PATIENCE / SEC };
	int fd = eventfd_new();
	struct io_uring_cqe *cqe;
	struct io_uring uring;

	NEEDS(!io_uring_queue_init(4, &uring, 0), "io_uring");
	watch(self->gpu, signal, fd, .flags = DRM_AQL_ARM_PERSISTENT);
	io_uring_prep_poll_multishot(io_uring_get_sqe(&uring), fd, POLLIN);
	ASSERT_EQ(1, io_uring_submit(&uring));

	for (int round = 0; round < 10; round++) {
		EXPECT_EQ(0, io_uring_cq_ready(&uring));
		poke(signal->value, 1);
		complete(self->queue, signal);
		ASSERT_EQ(0, io_uring_wait_cqe_timeout(&uring, &cqe, &patience));
		EXPECT_TRUE(cqe->res & POLLIN);
		io_uring_cqe_seen(&uring, cqe);
		EXPECT_EQ(1, eventfd_take(fd, 0));
		EXPECT_EQ(0, signal->value);
	}
}

TEST_F(event_loop, blocked_barrier_costs_nothing)
{
	struct aql_amd_signal *dependency = signal_new(self->gpu, 1);
	struct aql_amd_signal *done = queue_submit(self->queue, barrier_on(dependency));
	int fd = eventfd_new(), epoll = epoll_on(fd);
	struct emu_counters before, after;
	struct rusage start, end;
	struct epoll_event event;

	NEEDS_EMULATOR();
	watch(self->gpu, done, fd);
	before = emu_settle(self->pci);
	getrusage(RUSAGE_THREAD, &start);
	EXPECT_EQ(0, epoll_wait(epoll, &event, 1, 2000));
	getrusage(RUSAGE_THREAD, &end);
	after = emu_counters(self->pci);
	EXPECT_EQ(1, end.ru_nvcsw - start.ru_nvcsw);
	EXPECT_STREQ(before.line, after.line);

	signal_store(self->gpu, dependency, 0);
	EXPECT_EQ(1, epoll_wait(epoll, &event, 1, PATIENCE / MSEC));
}

TEST_F(event_loop, interrupt_ring_overflow_loses_no_wake_up)
{
	struct aql_amd_signal *by_value = signal_new(self->gpu, 1);
	struct aql_amd_signal *by_count = signal_new(self->gpu, 1);
	struct aql_amd_signal *idle = signal_new(self->gpu, 1);
	int fd = eventfd_new(), idle_fd = eventfd_new();
	struct emu_counters before;

	NEEDS_EMULATOR();
	watch(self->gpu, by_value, fd);
	watch(self->gpu, by_count, fd, .condition = DRM_AQL_CONDITION_CHANGED);
	watch(self->gpu, idle, idle_fd);
	before = emu_counters(self->pci);

	/* Whichever end of the ring is dropped, these completions are in that part. */
	emu_request(self->pci, "inject hold_interrupts");
	emu_request(self->pci, "raise stray 10000");
	complete(self->queue, by_value);
	complete(self->queue, by_count);
	ASSERT_TRUE(eventually(peek(by_count->mailbox) == by_count->event_id));
	emu_request(self->pci, "raise stray 10000");
	EXPECT_EQ(0, eventfd_take(fd, 0));
	emu_request(self->pci, "clear hold_interrupts");

	EXPECT_TRUE(eventfd_reaches(fd, 2));
	EXPECT_GE(emu_since(self->pci, &before, "ih_overflows"), 1);
	EXPECT_TRUE(queue_works(self->queue));
	EXPECT_EQ(0, eventfd_take(idle_fd, 0));
}

TEST_HARNESS_MAIN
