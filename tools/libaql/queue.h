/* SPDX-License-Identifier: MIT */
/* The inside of a queue. */
#ifndef LIBAQL_QUEUE_INTERNAL_H
#define LIBAQL_QUEUE_INTERNAL_H

#include "internal.h"

/* Shared with the command processor; it follows the ring in the same buffer. */
struct queue_control {
	struct aql_amd_queue amd;
	struct aql_amd_signal inactive;
};

/* Memory that dispatches use, and that is the library's again after a fence. */
struct queue_memory {
	STAILQ_ENTRY(queue_memory) link;
	uint8_t *base;
	size_t size;
	uint64_t fence;
};

STAILQ_HEAD(queue_memory_list, queue_memory);

struct aql_queue {
	struct aql_device *device;
	LIST_ENTRY(aql_queue) link;
	union aql_packet *ring;
	struct queue_control *control;
	/* NULL on a CHECKED queue, which is kicked. */
	uint64_t *doorbell;
	uint64_t doorbell_mmap_offset;
	uint64_t timeout_ns;
	uint32_t doorbell_offset;
	uint32_t slots;
	uint32_t flags;
	uint32_t id;
	/* Atomic. Rejected packets that the caller has asked to skip. */
	uint32_t skips;
	/* It runs one wave at a time, and needs scratch for no more. */
	bool single_wave;
	/* Held from reading which packet is rejected until it has been skipped. */
	pthread_mutex_t skip_lock;

	/*
	 * Guards the next group, and keeps a fence behind every launch whose memory
	 * it covers. Raw producers do not take it.
	 */
	pthread_mutex_t lock;
	/* One past the last packet that the holder has published but not rung, or 0. */
	uint64_t unrung;
	/* Created on first use. Each fence takes 1 from it. */
	struct aql_signal *fence_signal;
	uint64_t fences_sent;
	struct queue_memory *kernargs;
	size_t kernargs_used;
	struct queue_memory *scratch;
	/* What aql_queue_grow_scratch() has asked for, which the queue keeps. */
	uint32_t reserved_wave_bytes;
	/* The scratch is too large to keep while nothing uses it. */
	bool scratch_is_large;
	/* Oldest first. */
	struct queue_memory_list retired_kernargs, retired_scratch;

	/* Guards the rest. Nests inside the other lock, and is never held across a wait. */
	pthread_mutex_t scratch_lock;
	/* Changes under both locks. */
	uint32_t scratch_wave_bytes;
	/* Calls of aql_queue_submit() that rely on that size and have yet to publish. */
	uint32_t scratch_holders;
	/* Packets from this index on use no scratch. */
	uint64_t scratch_users_end;
};

static inline uint64_t queue_read_index(const struct aql_queue *queue)
{
	/* Pairs with the command processor, which is done with a slot before it moves this. */
	return __atomic_load_n(&queue->control->amd.read_dispatch_id, __ATOMIC_ACQUIRE);
}

/* queue.c */
int libaql_queue_lock(struct aql_queue *queue);
/* Rings for what libaql_queue_append() has left. Returns @error, or else that result. */
int libaql_queue_unlock(struct aql_queue *queue, int error);

/* ring.c; the first two need the queue's lock. The caller claims the packet's signal. */
int libaql_queue_append(struct aql_queue *queue, const union aql_packet *packet);
int libaql_queue_flush(struct aql_queue *queue);
/* Takes the lock once the ring has a free slot, unless either takes until @deadline. */
int libaql_queue_lock_with_room(struct aql_queue *queue, int64_t deadline);
/* Sleeps until the packets before @index have started. @what begins the error text. */
int libaql_queue_await_start(struct aql_queue *queue, uint64_t index, const char *what);

/* fence.c; all need the queue's lock. */
int libaql_fence_append(struct aql_queue *queue);
/* Takes the oldest entry off @list, if the GPU is done with it. */
struct queue_memory *libaql_fence_reclaim(struct aql_queue *queue, struct queue_memory_list *list);
int libaql_queue_memory_alloc(struct aql_queue *queue, size_t size, unsigned int flags,
			      struct queue_memory **memory);
void libaql_queue_memory_free(struct aql_queue *queue, struct queue_memory *memory);
/* The memory is valid for the next packet that is appended. */
int libaql_kernarg_alloc(struct aql_queue *queue, size_t size, size_t align, void **kernarg);

/* scratch.c; the first three need the queue's lock. */
int libaql_scratch_grow(struct aql_queue *queue, uint32_t wave_bytes);
void libaql_scratch_reclaim(struct aql_queue *queue);
/* Frees large scratch if the queue has no packets but the @completed ones. */
void libaql_scratch_trim(struct aql_queue *queue, uint64_t completed);
/* Keeps scratch from shrinking until the release. Returns whether it has @wave_bytes. */
bool libaql_scratch_hold(struct aql_queue *queue, uint32_t wave_bytes);
void libaql_scratch_release(struct aql_queue *queue);
uint32_t libaql_scratch_wave_bytes(uint32_t private_bytes, uint32_t lanes);
/* If the queue has @wave_bytes, notes that the packet at @index is going to use them. */
bool libaql_scratch_claim(struct aql_queue *queue, uint64_t index, uint32_t wave_bytes);

#endif /* LIBAQL_QUEUE_INTERNAL_H */
