// SPDX-License-Identifier: GPL-2.0-only
/* Writes events into a ring in the client's memory. The caller serialises each ring. */

#include <linux/align.h>
#include <linux/errno.h>
#include <linux/log2.h>

#include "signal/aql_event_ring.h"
#include "signal/aql_signal.h"

#define aql_ring_counter(ring, name) \
	((u64 *)aql_span_address(&(ring)->span, offsetof(struct drm_aql_event_ring, name)))

/* Checks @args and takes a reference to the ring's memory, which aql_span_put() drops. */
int aql_event_ring_init(struct aql_event_ring *ring, struct aql_vm *vm,
			const struct drm_aql_event_ring_create *args)
{
	u64 bytes = (u64)args->entries * sizeof(struct drm_aql_event);

	if (args->flags || args->pad || !IS_ALIGNED(args->address, 64) ||
	    !is_power_of_2(args->entries))
		return -EINVAL;
	if (bytes > AQL_MAX_EVENT_BYTES)
		return -E2BIG;

	ring->entries = args->entries;
	return aql_span_get(vm, args->address, sizeof(struct drm_aql_event_ring) + bytes,
			    &ring->span);
}

/* Zeroes the client's counters, for a ring that has had no event yet. */
void aql_event_ring_clear(struct aql_event_ring *ring)
{
	*aql_ring_counter(ring, tail) = 0;
	*aql_ring_counter(ring, overflows) = 0;
	*aql_ring_counter(ring, head) = 0;
}

/* Adds an event, unless the @last one of the same watch says the same and is still unread. */
void aql_event_ring_post(struct aql_event_ring *ring, const struct drm_aql_event *event,
			 struct aql_last_event *last)
{
	u64 head, position = ring->tail & (ring->entries - 1);
	struct drm_aql_event *slot;

	/*
	 * Either we see that the last event has been read, or its reader sees what has
	 * happened since. Pairs with the fence after the client's store to the head.
	 */
	smp_mb();
	head = READ_ONCE(*aql_ring_counter(ring, head));
	if (head < last->tail && event->result == last->result)
		return;

	if (ring->tail - head >= ring->entries) {
		WRITE_ONCE(*aql_ring_counter(ring, overflows), ++ring->overflows);
		return;
	}

	slot = aql_span_address(&ring->span,
				sizeof(struct drm_aql_event_ring) + position * sizeof(*slot));
	*slot = *event;
	*last = (struct aql_last_event){ ++ring->tail, event->result };
	/* Pairs with the client's acquiring load of the tail. */
	smp_store_release(aql_ring_counter(ring, tail), ring->tail);
}
