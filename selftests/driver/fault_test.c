// SPDX-License-Identifier: GPL-2.0-only
/* A fault loses the file that caused it, says why, and leaves the process alive. */
#include "fixtures.h"

QUEUE_FIXTURE(fault);

static struct drm_aql_vm_status status_after(const struct queue *queue, union aql_packet packet)
{
	struct aql_amd_signal *never = signal_new(queue->gpu, 1);

	/* The packet may complete before the driver has heard of its fault. */
	require_eq(0, queue_send(queue, packet));
	require_eq(-EIO, signal_wait(queue->gpu, never));
	return gpu_status(queue->gpu);
}

#define EXPECT_PAGE_FAULT(packet, address, access)					\
	do {										\
		struct drm_aql_vm_status fault = status_after(self->queue, packet);	\
											\
		EXPECT_EQ(DRM_AQL_VM_PAGE_FAULT, fault.state);				\
		EXPECT_EQ(address, fault.fault_address);				\
		EXPECT_EQ(access, fault.fault_access & (access));			\
		EXPECT_EQ(0, fault.lost);						\
	} while (0)

TEST_F(fault, report_names_address_access_and_packets_in_flight)
{
	struct queue *second = queue_new(self->gpu, variant->mode);
	struct drm_aql_queue_status status;
	struct drm_aql_vm_status fault;

	/* The driver knows that a packet came before the fault once it has had its interrupt. */
	for (int i = 0; i < 6; i++) {
		struct aql_amd_signal *done =
			queue_submit(i ? second : self->queue, dispatch(self->gpu, "nop"));

		ASSERT_EQ(0, wait_condition(self->gpu, done->event_id, DRM_AQL_CONDITION_CHANGED, 0,
					    PATIENCE));
	}
	EXPECT_EQ(-EIO, queue_run(second, dispatch(self->gpu, "fill", SPARE_ADDRESS + 0x5100)));

	fault = gpu_status(self->gpu);
	EXPECT_EQ(DRM_AQL_VM_PAGE_FAULT, fault.state);
	EXPECT_EQ(SPARE_ADDRESS + 0x5000, fault.fault_address);
	EXPECT_EQ(DRM_AQL_FAULT_WRITE, fault.fault_access);

	status = queue_await_state(second, DRM_AQL_QUEUE_LOST);
	EXPECT_EQ(5, status.oldest_index);
	EXPECT_EQ(6, status.write_index);
	status = queue_await_state(self->queue, DRM_AQL_QUEUE_LOST);
	EXPECT_EQ(status.write_index, status.oldest_index);
}

TEST_F(fault, null_pointer)
{
	EXPECT_PAGE_FAULT(dispatch(self->gpu, "copy", gpu_alloc(self->gpu, PAGE), NULL), 0,
			  DRM_AQL_FAULT_READ);
}

TEST_F(fault, write_to_a_read_only_page)
{
	struct buffer page = buffer_new(self->gpu, PAGE, DRM_AQL_PLACEMENT_SYSTEM, 0, 0);

	EXPECT_EQ(0, queue_read_word(self->queue, page.address));
	EXPECT_PAGE_FAULT(dispatch(self->gpu, "fill", page.cpu, 1), page.address,
			  DRM_AQL_FAULT_WRITE);
	EXPECT_TRUE(is_zero(page.cpu, PAGE));
}

TEST_F(fault, write_after_the_right_was_taken_away)
{
	struct buffer vram = buffer_vram(self->gpu, 2 * MIB);

	ASSERT_EQ(0, queue_run(self->queue, dispatch(self->gpu, "fill", vram.cpu, 1)));
	ASSERT_EQ(0, vm_map(self->gpu, vram.address, vram.handle, vram.size, 0));
	EXPECT_PAGE_FAULT(dispatch(self->gpu, "fill", vram.cpu, 9), vram.address,
			  DRM_AQL_FAULT_WRITE);
	EXPECT_TRUE(is_filled(vram.cpu, 64, 1));
}

TEST_F(fault, jump_to_a_page_that_is_not_executable)
{
	struct buffer data = buffer_shared(self->gpu, 2 * PAGE);

	memcpy(data.cpu, code_symbol(self->gpu, "nop"), 4);
	ASSERT_EQ(0, vm_map(self->gpu, SPARE_ADDRESS, data.handle, data.size, DRM_AQL_MAP_EXECUTE));
	ASSERT_EQ(0, queue_run(self->queue, dispatch(self->gpu, "jump", SPARE_ADDRESS)));
	EXPECT_PAGE_FAULT(dispatch(self->gpu, "jump", data.cpu), data.address,
			  DRM_AQL_FAULT_EXECUTE);
}

TEST_F(fault, illegal_instruction)
{
	EXPECT_EQ(DRM_AQL_VM_ILLEGAL_INSTRUCTION,
		  status_after(self->queue, dispatch(self->gpu, "illegal")).state);
}

TEST_F(fault, trap)
{
	EXPECT_EQ(DRM_AQL_VM_TRAP, status_after(self->queue, dispatch(self->gpu, "trap")).state);
}

/* The ids pass over the messages that mean a trap. */
TEST_F(fault, no_signal_that_a_wave_sets_is_taken_for_a_trap)
{
	struct drm_aql_signal_create args = {};

	for (int i = 0; i < 0x800; i++) {
		ASSERT_EQ(0, gpu_ioctl(self->gpu, DRM_IOCTL_AQL_SIGNAL_CREATE, &args));
		ASSERT_TRUE(args.signal_id < 0x400 || args.signal_id > 0x7ff);
	}
	EXPECT_EQ(0, queue_run(self->queue, dispatch(self->gpu, "interrupt", 0x3ff, 1)));
	EXPECT_EQ(0, queue_run(self->queue, dispatch(self->gpu, "interrupt", 0x800, 1)));
}

TEST_F(fault, address_in_no_aperture)
{
	EXPECT_EQ(DRM_AQL_VM_MEMORY_VIOLATION,
		  status_after(self->queue, dispatch(self->gpu, "fill", 0x00ab000000000000)).state);
}

TEST_F(fault, wakes_the_error_signal_and_fails_every_watch)
{
	struct aql_amd_signal *error = signal_new(self->gpu, 0);
	struct aql_amd_signal *unrelated = signal_new(self->gpu, 1);
	struct event_ring ring = event_ring_new(self->gpu, 2);
	int fd = eventfd_new();
	struct drm_aql_event event;

	ASSERT_EQ(0, gpu_set_param(self->gpu, DRM_AQL_VM_ERROR_SIGNAL, error->event_id));
	watch(self->gpu, error, fd, .condition = DRM_AQL_CONDITION_CHANGED, .event_ring = ring.id);
	watch(self->gpu, unrelated, fd, .event_ring = ring.id);
	queue_submit(self->queue, dispatch(self->gpu, "fill", NULL));

	ASSERT_TRUE(eventfd_reaches(fd, 2));
	for (int i = 0; i < 2; i++) {
		ASSERT_TRUE(event_ring_take(&ring, &event));
		EXPECT_EQ(-EIO, event.result);
	}
	EXPECT_EQ(1, unrelated->value);
}

TEST_F(fault, lost_file_starts_nothing_but_can_be_taken_down)
{
	struct drm_aql_queue_create another = { .mode = variant->mode };
	uint32_t *runs = gpu_alloc(self->gpu, sizeof(*runs)), signal = signal_new_bare(self->gpu);
	union aql_packet count = dispatch(self->gpu, "count", runs);
	struct buffer buffer = buffer_vram(self->gpu, PAGE);

	queue_prepare(self->gpu, &another);
	EXPECT_PAGE_FAULT(dispatch(self->gpu, "fill", SPARE_ADDRESS), SPARE_ADDRESS,
			  DRM_AQL_FAULT_WRITE);
	ASSERT_TRUE(eventually(!queue_is_resident(self->queue)));

	EXPECT_EQ(-EIO, gpu_ioctl(self->gpu, DRM_IOCTL_AQL_QUEUE_CREATE, &another));
	EXPECT_EQ(-EIO, queue_update(self->queue, DRM_AQL_UPDATE_RESUME));
	EXPECT_EQ(-EIO, gpu_call(self->gpu, QUEUE_KICK, queue_kick, self->queue->id, 0,
				 queue_push(self->queue, count)));
	self->queue->kicks = false;
	queue_ring(self->queue, 1);
	sleep_ns(A_MOMENT);
	EXPECT_EQ(0, peek(*runs));

	EXPECT_EQ(0, queue_destroy(self->queue));
	EXPECT_EQ(0, signal_destroy(self->gpu, signal));
	buffer_free(self->gpu, &buffer);
	EXPECT_EQ(SPARE_ADDRESS, gpu_status(self->gpu).fault_address);
	EXPECT_TRUE(queue_works(queue_new(gpu_open(), variant->mode)));
}

TEST_F(fault, ends_the_files_running_kernels)
{
	struct queue *endless = queue_new(self->gpu, variant->mode);

	shorten_drain_timeout();
	queue_hold(endless, NULL);
	status_after(self->queue, dispatch(self->gpu, "fill", NULL));
	EXPECT_TRUE(eventually(!queue_is_resident(endless)));
	EXPECT_EQ(DRM_AQL_VM_PAGE_FAULT, gpu_status(self->gpu).state);
}

TEST_HARNESS_MAIN
