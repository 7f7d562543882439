/* SPDX-License-Identifier: GPL-2.0-only */
/* Private to the scheduler. Everything here is under its lock. */
#ifndef AQL_HANDOVER_H
#define AQL_HANDOVER_H

#include <linux/ktime.h>

#include "aql_domain.h"

struct aql_context;
struct aql_sched;

/**
 * struct aql_handover - Which trust domain has the shader cores, and how it gives them up.
 * @holder: The domain whose waves may have run since the cores were cleared, or nobody.
 * @held_since: When it got them.
 * @stragglers: HQDs whose queue was asked to leave in this round, and has not yet.
 * @patience: How long this round loads no queue. 0 while no hand-over is under way.
 * @closed_until: When that time is over.
 * @closed: It is not over yet.
 */
struct aql_handover {
	struct aql_domain holder;
	ktime_t held_since;
	unsigned long stragglers;
	ktime_t patience, closed_until;
	bool closed;
};

bool aql_handover_admits(const struct aql_sched *sched, const struct aql_context *context);
bool aql_handover_is_needed(const struct aql_sched *sched, const struct aql_context *context);
void aql_handover_claim(struct aql_sched *sched, const struct aql_context *context);

ktime_t aql_handover_advance(struct aql_sched *sched, const struct aql_context *rival, ktime_t now);
void aql_handover_finish(struct aql_sched *sched, const struct aql_context *context);
void aql_handover_cancel(struct aql_sched *sched);
void aql_handover_reset(struct aql_sched *sched);

#endif
