/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_QUEUE_H
#define AQL_QUEUE_H

#include <aql/hsa.h>

#include "aql_backing.h"
#include "aql_sched.h"
#include "aql_signal.h"

/**
 * struct aql_queues - The queues of a file.
 * @vm: Its address space.
 * @signals: Its signals.
 * @backings: The kernel's memory for them.
 * @refusal_work: Looks into packets that the hardware has refused.
 * @lock: Protects what follows. A queue stays while it is held.
 * @ids: The queues. The interrupt handler holds its spinlock instead of @lock.
 * @next_id: Where to look for a free id.
 * @doorbell: Made with the first queue.
 * @descriptors: Made with the first CHECKED queue.
 */
struct aql_queues {
	struct aql_vm *vm;
	struct aql_signals *signals;
	struct aql_backings backings;
	struct work_struct refusal_work;

	struct rw_semaphore lock;
	struct xarray ids;
	u32 next_id;
	struct aql_doorbell *doorbell;
	struct aql_descriptor_cache *descriptors;
};

struct aql_rejection {
	u64 index;
	struct drm_aql_violation violation;
	union aql_packet packet;
	bool by_hardware;
};

/**
 * struct aql_queue - A ring of packets.
 * @entity: Its place on the hardware. Its id is the queue's.
 * @queues: Its file's queues.
 * @source: What waits depend on.
 * @checked: The kernel forwards its packets.
 * @strict: And holds them to the letter of HSA.
 * @slots: Packets in the ring.
 * @error_signal: The id to wake when it stops on an error, or 0.
 * @ring: The client's ring.
 * @descriptor: The client's ``amd_queue_t``.
 * @backing: The kernel's memory.
 * @closing: It is being destroyed, and its id is dead. Under &aql_queues.lock.
 * @refusal: %AQL_REFUSED and the error code, from the interrupt handler. Exchanged.
 * @death_reported: @error_signal was woken for a wave reset. Under &aql_sched.lock.
 * @lock: Protects what follows. The scheduler reads @rejected, @rejection and @forwarded
 *	without it, and is told after each change that matters to it.
 * @paused: By its owner.
 * @rejected: Stopped at @rejection.
 * @outran_refusal: A bad packet was reported ahead of its interrupt, which may yet come.
 * @rejection: The bad packet.
 * @forwarded: With @checked, packets before this index are in the copy.
 * @kicked: With @checked, packets before this index have been announced.
 * @marked: With @checked, the slots that were left marked instead of INVALID.
 * @seen_index: The read index, when its status was last asked for.
 * @seen_at: When it first had that value.
 */
struct aql_queue {
	struct aql_entity entity;
	struct aql_queues *queues;
	struct aql_source source;
	bool checked, strict;
	u32 slots;
	u32 error_signal;
	struct aql_hold ring, descriptor;
	struct aql_backing *backing;
	bool closing;
	u32 refusal;
	bool death_reported;

	struct mutex lock; /* see above */
	bool paused, rejected, outran_refusal;
	struct aql_rejection rejection;
	u64 forwarded, kicked;
	unsigned long *marked;
	u64 seen_index;
	ktime_t seen_at;
};

#define AQL_REFUSED	BIT(31)

/* The address of a field of the client's amd_queue_t, which may straddle two pages. */
#define aql_queue_field(queue, name) \
	aql_span_address(&(queue)->descriptor.span, offsetof(struct aql_amd_queue, name))

static inline u64 aql_queue_read_index(const struct aql_queue *queue)
{
	/* Acquire: the command processor is done with the slots before it. */
	return smp_load_acquire((u64 *)aql_queue_field(queue, read_dispatch_id));
}

static inline u64 aql_queue_write_index(const struct aql_queue *queue)
{
	/* Acquire: some producers fill whole slots first, and then move the index. */
	return smp_load_acquire((u64 *)aql_queue_field(queue, write_dispatch_id));
}

static inline u64 aql_queue_slot_offset(const struct aql_queue *queue, u64 index)
{
	return (index & (queue->slots - 1)) * sizeof(union aql_packet);
}

static inline union aql_packet *aql_queue_client_slot(const struct aql_queue *queue, u64 index)
{
	return aql_span_address(&queue->ring.span, aql_queue_slot_offset(queue, index));
}

/* The slot that the command processor reads. */
static inline union aql_packet *aql_queue_hardware_slot(const struct aql_queue *queue, u64 index)
{
	if (!queue->checked)
		return aql_queue_client_slot(queue, index);
	return aql_bo_address(queue->backing->copy,
			      AQL_COPY_RING_OFFSET + aql_queue_slot_offset(queue, index));
}

/* Copies a slot once, as its owner may be writing to it. Returns false if it is INVALID. */
static inline bool aql_packet_fetch(union aql_packet *packet, const union aql_packet *slot)
{
	/* Pairs with the producer's release of the header. */
	u32 first = smp_load_acquire(&slot->dwords[0]);

	memcpy(packet, slot, sizeof(*packet));
	packet->dwords[0] = first;
	/* From here on the compiler must use the copy, and not read the slot again. */
	barrier_data(packet);
	return (packet->header & AQL_HEADER_TYPE) != AQL_PACKET_INVALID;
}

static inline void aql_packet_publish(union aql_packet *slot, const union aql_packet *packet)
{
	memcpy(&slot->dwords[1], &packet->dwords[1], sizeof(*packet) - sizeof(packet->dwords[0]));
	/* Whoever sees the header sees the rest. */
	smp_store_release(&slot->dwords[0], packet->dwords[0]);
}

static inline struct aql_queue *aql_queue_find(struct aql_queues *queues, u32 id)
{
	struct aql_queue *queue = xa_load(&queues->ids, id);

	lockdep_assert_held(&queues->lock);
	return queue && !queue->closing ? queue : NULL;
}

/* Whether its doorbell is on the trapping page. */
static inline bool aql_queue_traps(const struct aql_queue *queue)
{
	return queue->checked || aql_shared_doorbell_page;
}

/* Tells the scheduler of a change to @paused or @rejected. */
static inline void aql_queue_apply_state(struct aql_queue *queue)
{
	enum aql_goal goal = AQL_GOAL_RUN;

	lockdep_assert_held(&queue->lock);

	if (queue->paused || (queue->rejected && queue->rejection.by_hardware))
		goal = AQL_GOAL_STOP;
	else if (queue->rejected)
		goal = AQL_GOAL_FINISH;
	aql_sched_set_goal(&queue->entity, goal);
}

void aql_queues_init(struct aql_queues *queues, struct aql_vm *vm, struct aql_signals *signals);
void aql_queues_close(struct aql_queues *queues);
void aql_queues_fini(struct aql_queues *queues);
void aql_queues_kill(struct aql_queues *queues);
int aql_queues_set_trap(struct aql_queues *queues, u64 *field, u64 address);

int aql_queue_create(struct aql_queues *queues, struct drm_aql_queue_create *args);
int aql_queue_update(struct aql_queues *queues, const struct drm_aql_queue_update *args);
int aql_queue_destroy(struct aql_queues *queues, u32 id);

#endif
