/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_EVENT_RING_H
#define AQL_EVENT_RING_H

#include "aql_drm.h"
#include "mem/aql_mem.h"

/**
 * struct aql_event_ring - A ring in the client's memory that lists the watches which fired.
 * @span: That memory.
 * @entries: How many events it holds.
 * @tail: Events written. The client gets only a copy, so it cannot confuse us.
 * @overflows: Events dropped, of which it also gets a copy.
 */
struct aql_event_ring {
	struct aql_span span;
	u32 entries;
	u64 tail, overflows;
};

/* The last event of one watch: the ring's tail after it, and its result. Zero before the first. */
struct aql_last_event {
	u64 tail;
	int result;
};

int aql_event_ring_init(struct aql_event_ring *ring, struct aql_vm *vm,
			const struct drm_aql_event_ring_create *args);
void aql_event_ring_clear(struct aql_event_ring *ring);
void aql_event_ring_post(struct aql_event_ring *ring, const struct drm_aql_event *event,
			 struct aql_last_event *last);

#endif
