/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_POLICY_H
#define AQL_POLICY_H

#include "sched/aql_handover.h"
#include "sched/aql_slots.h"

/* The most queues without a slot that one pass probes, so that its cost has a bound. */
#define AQL_PROBES_PER_PASS	256

/**
 * struct aql_policy - What the scheduler's decisions depend on.
 * @slots: Where every queue is.
 * @handover: Which trust domain may use the slots.
 * @swap_blocked: Queues that still have packets may be asked to give way.
 * @drain_timeout: How long waves get to finish when they have to go.
 * @too_hot_since: While this is not 0, no queue may run.
 */
struct aql_policy {
	struct aql_slots slots;
	struct aql_handover handover;
	bool swap_blocked;
	ktime_t drain_timeout;
	ktime_t too_hot_since;
};

ktime_t aql_policy_run(struct aql_policy *policy);

#endif
