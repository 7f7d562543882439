// SPDX-License-Identifier: MIT
/* Producing packets: reserve, publish, ring. */
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include <aql/validate.h>

#include "queue.h"

/*
 * Nothing interrupts when a slot becomes free, so a producer naps for a fraction
 * of the time that it has waited so far.
 */
#define NAP_FRACTION	8
#define SHORTEST_NAP_NS	20000
#define LONGEST_NAP_NS	20000000

union aql_packet *aql_queue_slot(const struct aql_queue *queue, uint64_t index)
{
	return &queue->ring[index & (queue->slots - 1)];
}

/* Fails if the packets before @index will not start without somebody's help. */
static int check_progress(struct aql_queue *queue, uint64_t index)
{
	struct drm_aql_queue_status status = { .queue_id = queue->id };
	int error = libaql_ioctl(queue->device, DRM_IOCTL_AQL_QUEUE_STATUS, &status);

	if (error)
		return error;
	switch (status.state) {
	case DRM_AQL_QUEUE_RUNNING:
	case DRM_AQL_QUEUE_PAUSED:
		return 0;
	case DRM_AQL_QUEUE_REJECTED:
		return index <= status.rejected_index ? 0 : -EPIPE;
	case DRM_AQL_QUEUE_LOST:
		return -EIO;
	default:
		return -EPIPE;
	}
}

static int await_start(struct aql_queue *queue, uint64_t index, int64_t deadline, const char *what)
{
	int64_t began = aql_deadline(0);

	for (bool napped = false; queue_read_index(queue) < index; napped = true) {
		int64_t now = aql_deadline(0), nap = (now - began) / NAP_FRACTION;
		int error = napped ? check_progress(queue, index) : 0;

		if (!error && now >= deadline)
			error = -ETIME;
		if (error)
			return libaql_fail_ioctl(queue->device, queue->id, error, "%s", what);
		if (nap < SHORTEST_NAP_NS)
			nap = SHORTEST_NAP_NS;
		if (nap > LONGEST_NAP_NS)
			nap = LONGEST_NAP_NS;
		nanosleep(&(struct timespec){ .tv_nsec = (long)nap }, NULL);
	}
	return 0;
}

int libaql_queue_await_start(struct aql_queue *queue, uint64_t index, const char *what)
{
	return await_start(queue, index, aql_deadline(queue->timeout_ns), what);
}

int libaql_queue_lock_with_room(struct aql_queue *queue, int64_t deadline)
{
	struct timespec until = { deadline / NS_PER_SECOND, deadline % NS_PER_SECOND };
	uint64_t end;
	int error = -pthread_mutex_clocklock(&queue->lock, CLOCK_MONOTONIC, &until);

	if (error)
		return libaql_fail_ioctl(queue->device, queue->id, -ETIME, "the ring is full");
	end = __atomic_load_n(&queue->control->amd.write_dispatch_id, __ATOMIC_RELAXED) + 1;
	if (end > queue_read_index(queue) + queue->slots)
		error = await_start(queue, end - queue->slots, deadline, "the ring is full");
	if (error)
		pthread_mutex_unlock(&queue->lock);
	return error;
}

/*
 * Claims slots only if they are free, so that giving up leaves no hole. On failure
 * @index is where they would have begun.
 */
static bool try_reserve(struct aql_queue *queue, uint32_t count, uint64_t *index)
{
	__u64 *write_index = &queue->control->amd.write_dispatch_id;
	__u64 first = __atomic_load_n(write_index, __ATOMIC_RELAXED);
	bool room;

	do {
		room = first + count <= queue_read_index(queue) + queue->slots;
	} while (room && !__atomic_compare_exchange_n(write_index, &first, first + count, true,
						      __ATOMIC_RELAXED, __ATOMIC_RELAXED));
	*index = first;
	/* From here on, a signal in the slot means that a rejected packet is being replaced. */
	for (uint32_t i = 0; room && i < count; i++)
		aql_queue_slot(queue, first + i)->dispatch.completion_signal = 0;
	return room;
}

static int check_count(const struct aql_queue *queue, uint32_t count)
{
	if (!count || count > queue->slots)
		return libaql_fail(count ? -E2BIG : -EINVAL,
				   "a batch for this ring has 1 to %u packets, not %u",
				   queue->slots, count);
	return 0;
}

int aql_queue_reserve(struct aql_queue *queue, uint32_t count, uint64_t *index)
{
	int error = libaql_check_process(queue->device) ?: check_count(queue, count);
	int64_t deadline = 0;

	while (!error && !try_reserve(queue, count, index)) {
		deadline = deadline ?: aql_deadline(queue->timeout_ns);
		error = await_start(queue, *index + count - queue->slots, deadline,
				    "the ring is full");
	}
	return error;
}

static void write_slot(struct aql_queue *queue, uint64_t index, const union aql_packet *packet)
{
	union aql_packet *slot = aql_queue_slot(queue, index);

	memmove(&slot->dwords[1], &packet->dwords[1], sizeof(*slot) - sizeof(slot->dwords[0]));
	/* Whoever sees the header, hardware or kernel, then sees the body. */
	__atomic_store_n(&slot->dwords[0], packet->dwords[0], __ATOMIC_RELEASE);
}

/*
 * Scratch for one wave of a raw packet. The wave size is in a descriptor that the
 * CPU may not be able to read, so take the larger. A size beyond every limit
 * needs none: the validator is going to reject it.
 */
static uint32_t raw_scratch(const union aql_packet *packet)
{
	if ((packet->header & AQL_HEADER_TYPE) != AQL_PACKET_DISPATCH ||
	    packet->dispatch.private_segment_size > AQL_MAX_PRIVATE_SEGMENT)
		return 0;
	return libaql_scratch_wave_bytes(packet->dispatch.private_segment_size, 64);
}

/* The kernel validates for a CHECKED queue, and knows more than the library does. */
static int validate(const struct aql_queue *queue, const union aql_packet *packet, uint64_t number)
{
	struct drm_aql_violation violation;
	char text[AQL_TEXT_BYTES];

	if (!queue->doorbell ||
	    aql_validate_packet(packet, queue->flags & AQL_QUEUE_STRICT, &violation))
		return 0;
	aql_violation_format(&violation, text, sizeof(text));
	return libaql_fail(-EINVAL, "packet %" PRIu64 " was not submitted: %s", number, text);
}

/* Every type of packet has its completion signal in the same place. */
static struct aql_signal *signal_of(const struct aql_queue *queue, const union aql_packet *packet)
{
	return libaql_signal_find(queue->device, packet->dispatch.completion_signal);
}

/* Publishes a packet whose signal is claimed, and whose scratch the queue is known to have. */
static void publish_backed(struct aql_queue *queue, uint64_t index, const union aql_packet *packet)
{
	libaql_scratch_claim(queue, index, raw_scratch(packet) ? 1 : 0);
	write_slot(queue, index, packet);
}

/* If the slot holds a rejected packet, that one is not going to complete its signal. */
static void release_replaced(struct aql_queue *queue, uint64_t index)
{
	libaql_completion_release(signal_of(queue, aql_queue_slot(queue, index)));
}

void aql_queue_publish_unchecked(struct aql_queue *queue, uint64_t index,
				 const union aql_packet *packet)
{
	if (libaql_is_inherited(queue->device))
		return;
	/* This fails only if the file is lost, and then the packet never runs. */
	libaql_sync_cpu_vram(queue->device);
	release_replaced(queue, index);
	libaql_completion_claim_unchecked(signal_of(queue, packet), queue->id);
	write_slot(queue, index, packet);
}

int aql_queue_publish(struct aql_queue *queue, uint64_t index, const union aql_packet *packet)
{
	static const union aql_packet empty = { .barrier.header = AQL_PACKET_BARRIER_AND };
	int error = libaql_check_process(queue->device);

	if (error)
		return error;
	release_replaced(queue, index);
	error = validate(queue, packet, index) ?: libaql_sync_cpu_vram(queue->device);
	if (!error && !libaql_scratch_claim(queue, index, raw_scratch(packet)))
		error = libaql_fail(-ENOBUFS,
				    "packet %" PRIu64 " was not submitted: private_segment_size "
				    "is %u, more than aql_queue_grow_scratch() has provided",
				    index, packet->dispatch.private_segment_size);
	error = error ?: libaql_completion_claim(signal_of(queue, packet), queue->id);
	write_slot(queue, index, error ? &empty : packet);
	return error;
}

int aql_queue_ring(struct aql_queue *queue, uint64_t index)
{
	struct drm_aql_queue_kick kick = { .queue_id = queue->id, .index = index };
	int error = libaql_check_process(queue->device);

	if (error)
		return error;
	if (queue->doorbell) {
		/* The packets and the write index reach memory before the hardware looks. */
		__atomic_store_n(queue->doorbell, index, __ATOMIC_RELEASE);
		return 0;
	}
	error = libaql_ioctl(queue->device, DRM_IOCTL_AQL_QUEUE_KICK, &kick);
	return error ? libaql_fail_ioctl(queue->device, queue->id, error, "cannot submit") : 0;
}

/* Publishes all of @packets or none. The queue has scratch for them. */
static int publish_batch(struct aql_queue *queue, const union aql_packet *packets, uint32_t count,
			 uint64_t *first)
{
	uint32_t claimed;
	int error = 0;

	for (claimed = 0; claimed < count; claimed++) {
		error = libaql_completion_claim(signal_of(queue, &packets[claimed]), queue->id);
		if (error)
			break;
	}
	error = error ?: libaql_sync_cpu_vram(queue->device) ?:
		aql_queue_reserve(queue, count, first);
	if (error) {
		while (claimed--)
			libaql_completion_release(signal_of(queue, &packets[claimed]));
		return error;
	}
	for (uint32_t i = 0; i < count; i++)
		publish_backed(queue, *first + i, &packets[i]);
	return 0;
}

int aql_queue_submit(struct aql_queue *queue, const union aql_packet *packets, uint32_t count)
{
	int error = libaql_check_process(queue->device) ?: check_count(queue, count);
	uint32_t scratch = 0;
	uint64_t first;

	for (uint32_t i = 0; !error && i < count; i++) {
		error = validate(queue, &packets[i], i);
		if (scratch < raw_scratch(&packets[i]))
			scratch = raw_scratch(&packets[i]);
	}
	if (error)
		return error;

	if (scratch && !libaql_scratch_hold(queue, scratch))
		error = libaql_queue_lock(queue) ?:
			libaql_queue_unlock(queue, libaql_scratch_grow(queue, scratch));
	error = error ?: publish_batch(queue, packets, count, &first);
	if (scratch)
		libaql_scratch_release(queue);
	return error ?: aql_queue_ring(queue, first + count - 1);
}

int libaql_queue_flush(struct aql_queue *queue)
{
	uint64_t end = queue->unrung;

	queue->unrung = 0;
	return end ? aql_queue_ring(queue, end - 1) : 0;
}

int libaql_queue_append(struct aql_queue *queue, const union aql_packet *packet)
{
	uint64_t index;

	if (!try_reserve(queue, 1, &index)) {
		/* Our own packets may be what fills the ring. */
		int error = libaql_queue_flush(queue) ?: aql_queue_reserve(queue, 1, &index);

		if (error)
			return error;
	}
	publish_backed(queue, index, packet);
	queue->unrung = index + 1;
	return 0;
}
