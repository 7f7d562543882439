// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads from a queue's memory what it is doing, with no register access. The client can
 * change all of that at any time, and then only misleads us about its own queue.
 */

#include "aql_inspect.h"

#define AQL_INACTIVE_SCRATCH \
	(AQL_INACTIVE_SCRATCH_WAVE64 | AQL_INACTIVE_SCRATCH_WAVE32 | AQL_INACTIVE_SCRATCH_RELEASE)
#define AQL_MAX_LOOK_BACK	256

/* An unreadable signal is the hardware's to fault on, so it counts as zero. */
static s64 aql_inspect_signal(const struct aql_queue *queue, u64 address, u32 *id)
{
	struct aql_amd_signal signal = {};

	if (address)
		aql_vm_read(queue->queues->vm, address, &signal,
			    offsetofend(typeof(signal), event_id));
	if (id)
		*id = signal.event_id;
	return signal.value;
}

static u64 aql_inspect_inactive_signal(const struct aql_queue *queue)
{
	return READ_ONCE(*(u64 *)aql_queue_field(queue, queue_inactive_signal));
}

/* Under &aql_vm.lock, like the next two. */
s64 aql_inspect_inactive_reason(const struct aql_queue *queue)
{
	return aql_inspect_signal(queue, aql_inspect_inactive_signal(queue), NULL);
}

/* The first dependency that keeps a barrier closed, or 0. */
static u64 aql_inspect_barrier(const struct aql_queue *queue,
			       const struct aql_barrier_packet *packet)
{
	bool any = (packet->header & AQL_HEADER_TYPE) == AQL_PACKET_BARRIER_OR;
	u64 unmet = 0;
	int i;

	for (i = 0; i < AQL_BARRIER_DEPS; i++) {
		if (!packet->dep_signal[i])
			continue;
		if (aql_inspect_signal(queue, packet->dep_signal[i], NULL))
			unmet = unmet ?: packet->dep_signal[i];
		else if (any)
			return 0;
	}
	return unmet;
}

/* Says what holds up the packet at @index, which the hardware has been told of. */
void aql_inspect_wait(const struct aql_queue *queue, u64 index, struct drm_aql_queue_status *status)
{
	s64 reason = aql_inspect_inactive_reason(queue);
	union aql_packet packet;
	u32 type;

	if (!aql_packet_fetch(&packet, aql_queue_hardware_slot(queue, index))) {
		status->waits_for = DRM_AQL_WAITS_FOR_HEADER;
		return;
	}

	type = packet.header & AQL_HEADER_TYPE;
	if (reason > 0 && reason & AQL_INACTIVE_SCRATCH) {
		status->waits_for = DRM_AQL_WAITS_FOR_SCRATCH;
		status->wait_address = aql_inspect_inactive_signal(queue);
	} else if (type == AQL_PACKET_BARRIER_AND || type == AQL_PACKET_BARRIER_OR) {
		status->wait_address = aql_inspect_barrier(queue, &packet.barrier);
		if (status->wait_address)
			status->waits_for = DRM_AQL_WAITS_FOR_SIGNAL;
	}
	status->wait_value = aql_inspect_signal(queue, status->wait_address,
						&status->wait_signal_id);
}

static bool aql_inspect_completed(struct aql_vm *vm, u64 address)
{
	struct aql_amd_signal signal;
	u64 mail;

	if (aql_vm_read(vm, address, &signal, offsetof(typeof(signal), event_id)) || signal.value)
		return false;

	/* The packet that faulted completes too, but its mail is never taken. */
	return !aql_vm_error(vm) ||
	       (!aql_vm_read(vm, signal.event_mailbox_ptr, &mail, sizeof(mail)) && !mail);
}

/* The first packet that is not known to be complete. */
u64 aql_inspect_oldest(const struct aql_queue *queue, u64 read_index)
{
	u64 unread = min_t(u64, aql_inspect_hardware_end(queue) - read_index, queue->slots);
	/* Further back, the slots have been reused. */
	u64 count = min3(read_index, queue->slots - unread, AQL_MAX_LOOK_BACK);
	u64 index = read_index;

	for (; count--; index--) {
		const union aql_packet *slot = aql_queue_hardware_slot(queue, index - 1);

		if (aql_inspect_completed(queue->queues->vm,
					  READ_ONCE(slot->dispatch.completion_signal)))
			break;
	}
	return index;
}

static enum aql_activity aql_inspect_activity(const struct aql_queue *queue, u64 index, u64 end)
{
	struct aql_vm *vm = queue->queues->vm;
	struct drm_aql_queue_status status = {};
	u32 lag;

	/* If it is in the middle of a bind, it is hardly idle. */
	if (!down_read_trylock(&vm->lock))
		return AQL_READY;

	/* An INVALID header may also be a consumed packet that the index has yet to pass. */
	for (lag = 0; lag < min(end - index, AQL_READ_INDEX_LAG); lag++) {
		status.waits_for = DRM_AQL_WAITS_FOR_NOTHING;
		aql_inspect_wait(queue, index + lag, &status);
		if (status.waits_for != DRM_AQL_WAITS_FOR_HEADER)
			break;
	}
	up_read(&vm->lock);

	return status.waits_for == DRM_AQL_WAITS_FOR_NOTHING ? AQL_READY : AQL_BLOCKED;
}

/* For the scheduler; it waits for no lock of the file. */
struct aql_progress aql_inspect_progress(const struct aql_queue *queue)
{
	struct aql_progress progress = {
		.read_index = aql_queue_read_index(queue),
		.write_index = aql_inspect_hardware_end(queue),
	};

	if (progress.read_index < progress.write_index)
		progress.activity = aql_inspect_activity(queue, progress.read_index,
							 progress.write_index);
	return progress;
}
