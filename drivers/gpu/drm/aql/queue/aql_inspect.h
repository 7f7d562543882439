/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_INSPECT_H
#define AQL_INSPECT_H

#include "queue/aql_ring.h"
#include "sched/aql_sched.h"

/* The caller of these three holds the lock of the address space. */
s64 aql_inspect_inactive_reason(const struct aql_ring *ring);
void aql_inspect_wait(const struct aql_ring *ring, u64 index, struct drm_aql_queue_status *status);
u64 aql_inspect_oldest(const struct aql_ring *ring, u64 read_index);

struct aql_progress aql_inspect_progress(const struct aql_ring *ring);

#endif
