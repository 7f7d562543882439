// SPDX-License-Identifier: GPL-2.0-only

/**
 * DOC: Forwarding
 *
 * The command processor of a CHECKED queue reads a copy of the client's ring, with the
 * same size and indices, up to a write index that the kernel keeps. Each packet is read
 * once, checked, and published in the copy; the doorbell rings once for a batch.
 *
 * The read index goes straight to the client's ``amd_queue_t``, with no interrupt, and the
 * client may then reuse the slot. So the slot is given up *before* the copy is published.
 * Normally it becomes INVALID. But when a dispatch stalls for scratch memory, ROCr looks
 * for it in its own ring. A dispatch with a private segment therefore keeps its type and
 * body, and is marked by a reserved bit of its header.
 *
 * Both indices in shared memory may be lies. The most that they can do is make the
 * client's own queue overrun itself.
 */

#include <linux/bitmap.h>

#include "aql_check.h"
#include "aql_forward.h"
#include "aql_reject.h"
#include "aql_trace.h"

#define AQL_HEADER_MARK		BIT(15)
/* Packets checked between two chances to reschedule, and for a bind to get its lock. */
#define AQL_FORWARD_BATCH	1024

static u64 *aql_forward_write_index(const struct aql_queue *queue)
{
	return aql_bo_address(queue->backing->copy, 0);
}

int aql_forward_init(struct aql_queue *queue)
{
	u32 i;

	*aql_forward_write_index(queue) = 0;
	for (i = 0; i < queue->slots; i++)
		aql_queue_hardware_slot(queue, i)->header = AQL_PACKET_INVALID;

	queue->marked = bitmap_zalloc(queue->slots, GFP_KERNEL_ACCOUNT);
	return queue->marked ? 0 : -ENOMEM;
}

/* Copies a packet from the client's ring, unless its slot holds no new one yet. */
bool aql_forward_fetch(const struct aql_queue *queue, u64 index, union aql_packet *packet)
{
	return aql_packet_fetch(packet, aql_queue_client_slot(queue, index)) &&
	       !(packet->header & AQL_HEADER_MARK &&
		 test_bit(index & (queue->slots - 1), queue->marked));
}

static void aql_forward_packet(struct aql_queue *queue, u64 index, const union aql_packet *packet)
{
	bool mark = (packet->header & AQL_HEADER_TYPE) == AQL_PACKET_DISPATCH &&
		    packet->dispatch.private_segment_size;

	__assign_bit(index & (queue->slots - 1), queue->marked, mark);
	WRITE_ONCE(aql_queue_client_slot(queue, index)->header,
		   mark ? packet->header | AQL_HEADER_MARK : AQL_PACKET_INVALID);

	/* Its release also orders the store above. */
	aql_packet_publish(aql_queue_hardware_slot(queue, index), packet);
	trace_aql_packet(aql_vm_pasid(queue->queues->vm), queue->entity.id, index, packet->header,
			 packet->dispatch.completion_signal);
}

/* Forwards from @next->index on. Returns false if it stops at a bad packet. */
static bool aql_forward_batch(struct aql_queue *queue, u64 end, struct aql_rejection *next)
{
	struct aql_check check = {
		.vm = queue->queues->vm,
		.cache = queue->queues->descriptors,
		.strict = queue->strict,
	};

	guard(rwsem_read)(&check.vm->lock);

	for (; next->index < end; next->index++) {
		if (!aql_forward_fetch(queue, next->index, &next->packet))
			break;
		if (!aql_check_packet(&check, &next->packet, &next->violation))
			return false;
		aql_forward_packet(queue, next->index, &next->packet);
	}
	return true;
}

/* Forwards what has been kicked, as far as it is published and good. */
void aql_forward(struct aql_queue *queue)
{
	u64 unread = min_t(u64, queue->forwarded - aql_queue_read_index(queue), queue->slots);
	u64 end = min(queue->kicked, queue->forwarded + queue->slots - unread), batch_end;
	struct aql_rejection next = { .index = queue->forwarded };
	bool good;

	lockdep_assert_held(&queue->lock);

	if (queue->rejected || end <= queue->forwarded)
		return;

	for (;;) {
		batch_end = min(end, next.index + AQL_FORWARD_BATCH);
		good = aql_forward_batch(queue, batch_end, &next);
		if (next.index == end || next.index < batch_end)
			break;
		cond_resched();
	}

	if (next.index != queue->forwarded) {
		/* Whoever sees either index sees the packets: the hardware, or the scheduler. */
		smp_store_release(aql_forward_write_index(queue), next.index);
		smp_store_release(&queue->forwarded, next.index); /* likewise */
		aql_sched_ring(&queue->entity, next.index - 1);
	}
	if (!good)
		aql_reject(queue, &next);
}

/* Packets before @end are announced. Producers may announce out of order. */
static int aql_forward_announce(struct aql_queue *queue, u64 end)
{
	if (READ_ONCE(queue->entity.killed))
		return aql_vm_error(queue->queues->vm) ?: -EPIPE;

	if (!queue->checked) {
		if (end)
			aql_sched_ring(&queue->entity, end - 1);
		return READ_ONCE(queue->rejected) ? -EPIPE : 0;
	}

	guard(mutex)(&queue->lock);
	queue->kicked = max(queue->kicked, min(end, queue->forwarded + queue->slots));
	aql_forward(queue);
	return queue->rejected ? -EPIPE : 0;
}

int aql_forward_kick(struct aql_queues *queues, const struct drm_aql_queue_kick *args)
{
	struct aql_queue *queue;

	if (args->flags)
		return -EINVAL;

	guard(rwsem_read)(&queues->lock);
	queue = aql_queue_find(queues, args->queue_id);
	return queue ? aql_forward_announce(queue, args->index + 1) : -ENOENT;
}

/* Which doorbell was written, and with what, is not known. The write indices tell. */
void aql_forward_trapped(void *data, bool trapping_page)
{
	struct aql_queues *queues = data;
	struct aql_queue *queue;
	unsigned long id;

	guard(rwsem_read)(&queues->lock);

	xa_for_each(&queues->ids, id, queue) {
		u64 write_index = aql_queue_write_index(queue);

		if (queue->closing || aql_queue_traps(queue) != trapping_page ||
		    write_index <= aql_queue_read_index(queue))
			continue;

		if (trapping_page)
			aql_forward_announce(queue, write_index);
		else
			aql_sched_wake(&queue->entity);
	}
}
