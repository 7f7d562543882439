// SPDX-License-Identifier: MIT
/*
 * Barriers, and the lifetime of memory that dispatches use.
 *
 * The read index says that a packet has started, never that it has finished. So
 * memory is retired behind a fence, a barrier packet that counts on a signal of
 * the queue, and is taken back by whichever later call finds that count reached.
 */
#include <stdlib.h>

#include "queue.h"

/* The count runs down from here and never reads 0, which means "complete" to others. */
#define FENCE_START		INT64_MAX

#define KERNARG_CHUNK_BYTES	(64U << 10)
/* A cache line of the GPU, so that reading one launch's arguments caches no other's. */
#define KERNARG_ALIGN		128

static union aql_packet barrier_packet(const struct aql_signal *done)
{
	return (union aql_packet){ .barrier = {
		.header = aql_header(AQL_PACKET_BARRIER_AND, true, AQL_FENCE_SYSTEM,
				     AQL_FENCE_SYSTEM),
		.completion_signal = aql_signal_handle(done),
	} };
}

int aql_queue_barrier(struct aql_queue *queue, struct aql_signal *const *after, uint32_t count,
		      struct aql_signal *done)
{
	uint32_t next = 0;
	int error;

	for (uint32_t i = 0; i < count; i++)
		if (after[i] && after[i]->device != queue->device)
			return libaql_fail(-EXDEV, "dependency %u belongs to another device", i);
	if (done && done->device != queue->device)
		return libaql_fail(-EXDEV, "the completion signal belongs to another device");

	error = libaql_queue_lock(queue);
	if (error)
		return error;
	error = libaql_completion_claim(done, queue->id);
	if (error)
		return libaql_queue_unlock(queue, error);
	do {
		bool last = count - next <= AQL_BARRIER_DEPS;
		union aql_packet packet = barrier_packet(last ? done : NULL);

		for (int i = 0; i < AQL_BARRIER_DEPS && next < count; i++)
			packet.barrier.dep_signal[i] = aql_signal_handle(after[next++]);
		error = libaql_queue_append(queue, &packet);
	} while (!error && next < count);
	if (error)
		libaql_completion_release(done);
	return libaql_queue_unlock(queue, error);
}

int libaql_fence_append(struct aql_queue *queue)
{
	union aql_packet packet;
	int error;

	if (!queue->fence_signal) {
		error = aql_signal_create(queue->device, FENCE_START, 0, &queue->fence_signal);
		if (error)
			return error;
	}
	packet = barrier_packet(queue->fence_signal);
	error = libaql_queue_append(queue, &packet);
	if (!error)
		queue->fences_sent++;
	return error;
}

int aql_queue_finish(struct aql_queue *queue, int64_t deadline)
{
	struct aql_condition passed = { .condition = DRM_AQL_CONDITION_LT, .queue = queue };
	uint32_t skips = __atomic_load_n(&queue->skips, __ATOMIC_SEQ_CST);
	uint64_t end;
	int error;

	error = libaql_check_process(queue->device) ?: libaql_queue_lock_with_room(queue, deadline);
	if (error)
		return error;
	error = libaql_fence_append(queue);
	end = queue->unrung;
	passed.signal = queue->fence_signal;
	passed.value = FENCE_START - (int64_t)queue->fences_sent + 1;
	error = libaql_queue_unlock(queue, error) ?: aql_wait_all(&passed, 1, deadline);
	if (!error && skips != __atomic_load_n(&queue->skips, __ATOMIC_SEQ_CST))
		error = libaql_fail(-ECANCELED, "a packet of queue %u was skipped during the wait",
				    queue->id);

	/* Give back outgrown and large scratch now, unless that means waiting for a producer. */
	if (!error && !pthread_mutex_trylock(&queue->lock)) {
		libaql_scratch_reclaim(queue);
		libaql_scratch_trim(queue, end);
		pthread_mutex_unlock(&queue->lock);
	}
	return error;
}

struct queue_memory *libaql_fence_reclaim(struct aql_queue *queue, struct queue_memory_list *list)
{
	struct queue_memory *oldest = STAILQ_FIRST(list);

	if (!oldest || !queue->fence_signal ||
	    (uint64_t)(FENCE_START - aql_signal_load(queue->fence_signal)) < oldest->fence)
		return NULL;
	STAILQ_REMOVE_HEAD(list, link);
	return oldest;
}

int libaql_queue_memory_alloc(struct aql_queue *queue, size_t size, unsigned int flags,
			      struct queue_memory **new_memory)
{
	struct queue_memory *memory = calloc(1, sizeof(*memory));
	int error;

	if (!memory)
		return libaql_no_memory();
	error = aql_alloc(queue->device, size, flags, (void *)&memory->base);
	if (error) {
		free(memory);
		return error;
	}
	memory->size = size;
	*new_memory = memory;
	return 0;
}

void libaql_queue_memory_free(struct aql_queue *queue, struct queue_memory *memory)
{
	aql_free(queue->device, memory->base);
	free(memory);
}

static int next_kernarg_chunk(struct aql_queue *queue, size_t size)
{
	struct queue_memory *chunk = queue->kernargs;

	if (chunk) {
		int error = libaql_fence_append(queue);

		if (error)
			return error;
		chunk->fence = queue->fences_sent;
		STAILQ_INSERT_TAIL(&queue->retired_kernargs, chunk, link);
	}
	while ((chunk = libaql_fence_reclaim(queue, &queue->retired_kernargs)) &&
	       chunk->size < size)
		libaql_queue_memory_free(queue, chunk);

	queue->kernargs = chunk;
	queue->kernargs_used = 0;
	if (chunk)
		return 0;
	return libaql_queue_memory_alloc(queue, align_up(size, KERNARG_CHUNK_BYTES),
					 AQL_MEMORY_SHARED, &queue->kernargs);
}

int libaql_kernarg_alloc(struct aql_queue *queue, size_t size, size_t align, void **kernarg)
{
	/* Every place in a chunk has the usual alignment. A larger one may need padding. */
	size_t padding = align > KERNARG_ALIGN ? align - KERNARG_ALIGN : 0;
	uint8_t *start;

	size = align_up(size, KERNARG_ALIGN) + padding;
	if (!queue->kernargs || size > queue->kernargs->size - queue->kernargs_used) {
		int error = next_kernarg_chunk(queue, size);

		if (error)
			return error;
	}
	start = queue->kernargs->base + queue->kernargs_used;
	*kernarg = start + (align_up((uintptr_t)start, align) - (uintptr_t)start);
	queue->kernargs_used += size;
	return 0;
}
