// SPDX-License-Identifier: GPL-2.0-only

/**
 * DOC: Rejection
 *
 * A bad packet is found by the kernel before the hardware sees it, or by the command
 * processor, which says only which queue it was in. Then the kernel looks for it.
 *
 * The status and the error signal tell at once. Waits that depend on the queue fail a
 * little later: the packets before the bad one are still running, and may yet meet their
 * conditions. The queue is drained, and only what is unmet after that fails.
 */

#include "aql_check.h"
#include "aql_device.h"
#include "aql_inspect.h"
#include "aql_reject.h"
#include "aql_trace.h"

/* What the command processor puts in queue_inactive_signal for a bad packet. */
#define AQL_INACTIVE_BAD_PACKET	0x1ee

static void aql_reject_announce(struct aql_queue *queue)
{
	if (queue->error_signal)
		aql_signal_notify(queue->queues->signals, queue->error_signal);
}

void aql_reject(struct aql_queue *queue, const struct aql_rejection *rejection)
{
	const struct drm_aql_violation *violation = &rejection->violation;

	lockdep_assert_held(&queue->lock);

	trace_aql_packet_reject(aql_vm_pasid(queue->queues->vm), queue->entity.id, rejection->index,
				violation->field, violation->value, violation->limit);
	queue->rejection = *rejection;
	WRITE_ONCE(queue->rejected, true);
	aql_queue_apply_state(queue);
	aql_reject_announce(queue);
}

/* For the scheduler: the queue has no wave left and starts none, or goes on again. */
void aql_reject_settle(struct aql_queue *queue, bool stopped)
{
	bool killed = queue->entity.killed;
	/* A pause may have stopped it before the good packets had all started. */
	bool at_bad_packet = READ_ONCE(queue->rejected) &&
			     (queue->rejection.by_hardware ||
			      aql_queue_read_index(queue) >= READ_ONCE(queue->forwarded));

	aql_source_set_failed(&queue->source, stopped && (killed || at_bad_packet));

	if (killed && !queue->death_reported) {
		queue->death_reported = true;
		aql_reject_announce(queue);
	}
}

/* Indices cannot leap, so a packet is skipped by making it a barrier that does nothing. */
void aql_reject_blank_packet(struct aql_queue *queue)
{
	const struct aql_rejection *rejection = &queue->rejection;
	union aql_packet blank = { .dwords = {
		AQL_PACKET_BARRIER_AND | (rejection->packet.header & AQL_HEADER_BARRIER),
	} };

	lockdep_assert_held(&queue->lock);

	if (rejection->by_hardware)
		aql_packet_publish(aql_queue_hardware_slot(queue, rejection->index), &blank);
	else
		aql_packet_publish(aql_queue_client_slot(queue, rejection->index), &blank);
}

/*
 * Looks for a packet that breaks a rule where the hardware has stopped. If there is none,
 * returns false and describes the first that has not been consumed.
 */
static bool aql_reject_search(struct aql_queue *queue, struct aql_rejection *found)
{
	struct aql_check check = { .vm = queue->queues->vm };
	u64 start = aql_queue_read_index(queue);
	u64 count = clamp(aql_inspect_hardware_end(queue) - start, 1, AQL_READ_INDEX_LAG);
	struct aql_rejection next = { .by_hardware = true };
	bool first = true;

	*found = next;
	found->index = start;

	guard(rwsem_read)(&check.vm->lock);

	for (next.index = start; count--; next.index++) {
		if (!aql_packet_fetch(&next.packet, aql_queue_hardware_slot(queue, next.index)))
			continue;
		if (!aql_check_packet(&check, &next.packet, &next.violation)) {
			*found = next;
			return true;
		}
		if (first)
			*found = next;
		first = false;
	}
	return false;
}

/* In the interrupt handler. */
void aql_reject_interrupt(struct aql_queues *queues, u32 doorbell_slot, u32 code)
{
	struct aql_queue *queue;
	unsigned long id;

	guard(spinlock_irqsave)(&queues->ids.xa_lock);

	xa_for_each(&queues->ids, id, queue) {
		u32 doorbell = READ_ONCE(queue->entity.config.doorbell);

		if (doorbell % DRM_AQL_DOORBELL_BYTES == doorbell_slot * sizeof(u64)) {
			WRITE_ONCE(queue->refusal, AQL_REFUSED | code);
			queue_work(queues->vm->context.adev->wq, &queues->refusal_work);
			return;
		}
	}
}

static void aql_reject_refused(struct aql_queue *queue, u32 code)
{
	struct aql_rejection rejection;

	guard(mutex)(&queue->lock);

	/* One that the kernel has found is further on, and will be found again. */
	if (queue->rejected && queue->rejection.by_hardware)
		return;

	if (!aql_reject_search(queue, &rejection)) {
		/* The packet may have been repaired since. If not, a reload is refused again. */
		if (queue->outran_refusal) {
			queue->outran_refusal = false;
			aql_sched_update(&queue->entity, &(struct aql_entity_update){});
			return;
		}
		rejection.violation = (struct drm_aql_violation){
			.rule = DRM_AQL_RULE_HARDWARE,
			.value = code,
		};
	}
	aql_reject(queue, &rejection);
}

void aql_reject_work(struct work_struct *work)
{
	struct aql_queues *queues = container_of(work, struct aql_queues, refusal_work);
	struct aql_queue *queue;
	unsigned long id;

	guard(rwsem_read)(&queues->lock);

	xa_for_each(&queues->ids, id, queue) {
		u32 refusal = xchg(&queue->refusal, 0);

		if (refusal && !queue->closing)
			aql_reject_refused(queue, refusal & ~AQL_REFUSED);
	}
}

/* Firmware may report a bad packet only through the queue's inactive signal. */
void aql_reject_unannounced(struct aql_queue *queue)
{
	struct aql_rejection rejection;
	s64 reason;

	lockdep_assert_held(&queue->lock);

	if (queue->checked || queue->rejected)
		return;

	scoped_guard(rwsem_read, &queue->queues->vm->lock)
		reason = aql_inspect_inactive_reason(queue);
	if (reason <= 0 || !(reason & AQL_INACTIVE_BAD_PACKET) ||
	    !aql_reject_search(queue, &rejection))
		return;

	queue->outran_refusal = true;
	aql_reject(queue, &rejection);
}

/* Interrupts were lost. A queue that stands at a bad packet reports it again if reloaded. */
void aql_reject_rescan(struct aql_queues *queues)
{
	struct aql_rejection rejection;
	struct aql_queue *queue;
	unsigned long id;

	guard(rwsem_read)(&queues->lock);

	xa_for_each(&queues->ids, id, queue) {
		guard(mutex)(&queue->lock);

		if (queue->closing || queue->checked)
			continue;

		aql_reject_unannounced(queue);
		if (!queue->rejected && aql_reject_search(queue, &rejection))
			aql_sched_update(&queue->entity, &(struct aql_entity_update){});
	}
}
