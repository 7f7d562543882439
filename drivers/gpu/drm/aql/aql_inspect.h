/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_INSPECT_H
#define AQL_INSPECT_H

#include "aql_queue.h"

/* The read index in memory may trail the hardware by fewer packets than this. */
#define AQL_READ_INDEX_LAG	16

/* The write index, as the command processor has it. */
static inline u64 aql_inspect_hardware_end(const struct aql_queue *queue)
{
	/* Pairs with the release in aql_forward(). */
	return queue->checked ? smp_load_acquire(&queue->forwarded) : aql_queue_write_index(queue);
}

s64 aql_inspect_inactive_reason(const struct aql_queue *queue);
void aql_inspect_wait(const struct aql_queue *queue, u64 index,
		      struct drm_aql_queue_status *status);
u64 aql_inspect_oldest(const struct aql_queue *queue, u64 read_index);
struct aql_progress aql_inspect_progress(const struct aql_queue *queue);

#endif
