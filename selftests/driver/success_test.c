// SPDX-License-Identifier: GPL-2.0-only
/*
 * A kernel that faults runs on and completes its signal, perhaps before the driver has had
 * the fault's interrupt. No way of waiting may then report success.
 */
#include <pthread.h>
#include <sys/syscall.h>

#include "fixtures.h"

/* More watches than the interrupt handler tests by itself. */
#define MANY_WATCHES	12
/* More entries than the interrupt ring holds. */
#define OVERFLOW	"raise stray 10000"

QUEUE_FIXTURE(success);

#define NEEDS_WAVES_THAT_RUN_ON()							\
	do {										\
		NEEDS_EMULATOR();							\
		NEEDS(!strcmp(emu_request(self->pci, "get fault_stops"), "0"),		\
		      "waves that run on after a fault");				\
	} while (0)

/* A sleeping thread and some watches, all waiting for one signal to reach 0. */
struct observers {
	struct gpu *gpu;
	struct aql_amd_signal *signal;
	struct event_ring ring;
	unsigned int watches;
	int eventfd, wait_result;
	pthread_t thread;
	pid_t thread_id;
};

static void *sleep_on_signal(void *argument)
{
	struct observers *observers = argument;

	poke(observers->thread_id, gettid());
	observers->wait_result = signal_wait(observers->gpu, observers->signal);
	return NULL;
}

static void observers_start(struct observers *observers, struct gpu *gpu, int64_t value,
			    unsigned int watches)
{
	*observers = (struct observers){
		.gpu = gpu,
		.signal = signal_new(gpu, value),
		.ring = event_ring_new(gpu, 16),
		.watches = watches,
		.eventfd = eventfd_new(),
	};
	for (unsigned int i = 0; i < watches; i++)
		watch(gpu, observers->signal, observers->eventfd, .event_ring = observers->ring.id);
	require_eq(0, pthread_create(&observers->thread, NULL, sleep_on_signal, observers));
	require(eventually(peek(observers->signal->waiters) == watches + 1 &&
			   sleeps_in(peek(observers->thread_id), SYS_ioctl)));
}

/* Waits until all have been told something. Returns true if all were told @expected. */
static bool observers_learn(struct observers *observers, int expected)
{
	struct drm_aql_event event;
	bool agree;

	require_eq(0, pthread_join(observers->thread, NULL));
	require(eventfd_reaches(observers->eventfd, observers->watches));
	close(observers->eventfd);

	agree = observers->wait_result == expected;
	for (unsigned int i = 0; i < observers->watches; i++) {
		require(event_ring_take(&observers->ring, &event));
		agree &= event.result == expected;
	}
	return agree;
}

static union aql_packet faulting_kernel(struct gpu *gpu)
{
	return dispatch(gpu, "fill", SPARE_ADDRESS);
}

/* Counts a signal down from 2, with a good kernel and then one that faults. */
static void send_good_then_faulting(const struct queue *queue, struct aql_amd_signal *signal)
{
	union aql_packet good = with_signal(dispatch(queue->gpu, "nop"), signal);
	union aql_packet faulting = with_signal(faulting_kernel(queue->gpu), signal);

	queue_push(queue, good);
	queue_send(queue, faulting);
}

TEST_F(success, late_wait_and_late_watch_fail)
{
	struct event_ring ring = event_ring_new(self->gpu, 1);
	struct aql_amd_signal *done;
	struct drm_aql_event event;

	NEEDS_WAVES_THAT_RUN_ON();
	emu_request(self->pci, "inject hold_interrupts");
	done = queue_submit(self->queue, faulting_kernel(self->gpu));
	ASSERT_TRUE(eventually(!peek(done->value)));

	watch(self->gpu, done, eventfd_new(), .event_ring = ring.id);
	ASSERT_TRUE(event_ring_take(&ring, &event));
	EXPECT_EQ(-EIO, event.result);
	EXPECT_EQ(-EIO, queue_wait(self->queue, done));
	EXPECT_EQ(DRM_AQL_VM_PAGE_FAULT, gpu_status(self->gpu).state);
}

TEST_F(success, queue_status_does_not_count_the_packet_as_complete)
{
	struct drm_aql_queue_status status;
	struct aql_amd_signal *done;

	NEEDS_WAVES_THAT_RUN_ON();
	emu_request(self->pci, "inject hold_interrupts");
	done = queue_submit(self->queue, faulting_kernel(self->gpu));
	ASSERT_TRUE(eventually(peek(done->mailbox)));

	status = queue_status(self->queue);
	EXPECT_EQ(DRM_AQL_QUEUE_LOST, status.state);
	EXPECT_EQ(0, status.oldest_index);
}

/* The first completion's interrupt is handled when the second has already met the condition. */
TEST_F(success, earlier_completion_does_not_vouch_for_a_later_one)
{
	struct observers observers;

	NEEDS_WAVES_THAT_RUN_ON();
	observers_start(&observers, self->gpu, 2, 1);
	emu_request(self->pci, "inject hold_interrupts");
	send_good_then_faulting(self->queue, observers.signal);
	ASSERT_TRUE(eventually(!peek(observers.signal->value)));
	emu_request(self->pci, "clear hold_interrupts");
	EXPECT_TRUE(observers_learn(&observers, -EIO));
}

TEST_F(success, notify_does_not_vouch_for_a_completion)
{
	struct observers observers;

	NEEDS_WAVES_THAT_RUN_ON();
	observers_start(&observers, self->gpu, 2, MANY_WATCHES);
	emu_request(self->pci, "inject hold_interrupts");
	send_good_then_faulting(self->queue, observers.signal);
	ASSERT_TRUE(eventually(!peek(observers.signal->value)));
	ASSERT_EQ(0, signal_notify(self->gpu, observers.signal->event_id));
	EXPECT_TRUE(observers_learn(&observers, -EIO));
}

TEST_F(success, destroying_the_queue_does_not_vouch_for_a_completion)
{
	struct aql_amd_signal *done = signal_new(self->gpu, 2);
	struct event_ring ring = event_ring_new(self->gpu, 1);
	struct drm_aql_event event;

	NEEDS_WAVES_THAT_RUN_ON();
	watch(self->gpu, done, eventfd_new(), .event_ring = ring.id, .queue_id = self->queue->id);
	emu_request(self->pci, "inject hold_interrupts");
	send_good_then_faulting(self->queue, done);
	ASSERT_TRUE(eventually(!peek(done->value)));
	ASSERT_EQ(0, queue_destroy(self->queue));
	ASSERT_TRUE(eventually(event_ring_take(&ring, &event)));
	EXPECT_EQ(-EIO, event.result);
}

/* The same race with nothing held back, as programs meet it. */
TEST_F_TIMEOUT(success, counting_signal_whose_second_packet_faults, LONG_TIMEOUT)
{
	unsigned int rounds = scaled(200), wrong = 0;

	for (unsigned int round = 0; round < rounds; round++) {
		struct gpu *gpu = gpu_open();
		struct observers observers;

		observers_start(&observers, gpu, 2, round % 2 ? MANY_WATCHES : 1);
		send_good_then_faulting(queue_new(gpu, variant->mode), observers.signal);
		wrong += !observers_learn(&observers, -EIO);
		gpu_close(gpu);
	}
	TH_LOG("%u false successes in %u rounds", wrong, rounds);
	EXPECT_EQ(0, wrong);
}

/* Runs one packet, and waits for it with no help from the driver. */
static void run_unseen(const struct queue *queue, union aql_packet packet,
		       struct aql_amd_signal *done)
{
	queue_send(queue, with_signal(packet, done));
	require(eventually(peek(done->mailbox)));
}

TEST_F(success, fault_survives_an_overflow_of_the_interrupt_ring)
{
	struct observers observers;

	NEEDS_WAVES_THAT_RUN_ON();
	observers_start(&observers, self->gpu, 1, 1);
	emu_request(self->pci, "inject hold_interrupts");
	run_unseen(self->queue, faulting_kernel(self->gpu), observers.signal);
	emu_request(self->pci, OVERFLOW);

	EXPECT_EQ(-EIO, signal_wait(self->gpu, observers.signal));
	emu_request(self->pci, "clear hold_interrupts");
	EXPECT_TRUE(observers_learn(&observers, -EIO));
	EXPECT_EQ(SPARE_ADDRESS, gpu_status(self->gpu).fault_address);
}

/* The hardware keeps only the first fault, and that is the neighbour's. */
TEST_F(success, neighbours_fault_hides_no_fault_in_an_overflow)
{
	struct gpu *neighbour = gpu_open(), *bystander = gpu_open();
	struct queue *neighbours_queue = queue_new(neighbour, variant->mode);
	struct queue *finished = queue_new(bystander, variant->mode);
	struct observers observers;
	uint32_t state;

	NEEDS_WAVES_THAT_RUN_ON();
	ASSERT_TRUE(queue_works(finished));
	ASSERT_EQ(0, queue_destroy(finished));
	observers_start(&observers, self->gpu, 1, 1);

	emu_request(self->pci, "inject hold_interrupts");
	run_unseen(neighbours_queue, faulting_kernel(neighbour), signal_new(neighbour, 1));
	run_unseen(self->queue, faulting_kernel(self->gpu), observers.signal);
	emu_request(self->pci, OVERFLOW);
	emu_request(self->pci, "clear hold_interrupts");

	EXPECT_TRUE(observers_learn(&observers, -EIO));
	/* The driver knows the fault itself if it happened to read the ring before the overflow. */
	state = gpu_status(self->gpu).state;
	EXPECT_TRUE(state == DRM_AQL_VM_FAULTS_MISSED || state == DRM_AQL_VM_PAGE_FAULT);
	EXPECT_EQ(DRM_AQL_VM_PAGE_FAULT, gpu_status(neighbour).state);
	EXPECT_TRUE(queue_works(queue_new(bystander, variant->mode)));
}

TEST_F(success, old_fault_is_not_blamed_on_a_later_file_in_an_overflow)
{
	struct gpu *earlier = gpu_open(), *later;
	struct observers observers;
	struct queue *queue;

	NEEDS_WAVES_THAT_RUN_ON();
	emu_request(self->pci, "inject hold_interrupts");
	run_unseen(queue_new(earlier, variant->mode), faulting_kernel(earlier),
		   signal_new(earlier, 1));
	gpu_close(earlier);

	/* It gets the VMID that has just become free. */
	later = gpu_open();
	queue = queue_new(later, variant->mode);
	observers_start(&observers, later, 1, 1);
	run_unseen(queue, dispatch(later, "nop"), observers.signal);
	ASSERT_EQ(DRM_AQL_VM_OK, gpu_status(later).state);
	emu_request(self->pci, OVERFLOW);
	emu_request(self->pci, "clear hold_interrupts");

	EXPECT_TRUE(observers_learn(&observers, 0));
	EXPECT_TRUE(queue_works(queue));
}

TEST_HARNESS_MAIN
