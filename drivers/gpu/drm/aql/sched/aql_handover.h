/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_HANDOVER_H
#define AQL_HANDOVER_H

#include <linux/ktime.h>

#include "aql_domain.h"

struct aql_context;
struct aql_slots;

/**
 * struct aql_handover - Which trust domain has the shader cores, and how it gives them up.
 * @holder: The domain whose waves may have run since the cores were cleared, or nobody.
 * @held_since: When it got them.
 * @round_began: When all its queues were last asked to leave.
 * @patience: For how long after that no queue is loaded. 0 while no hand-over is under way.
 * @closed: That time is not over yet.
 */
struct aql_handover {
	struct aql_domain holder;
	ktime_t held_since;
	ktime_t round_began, patience;
	bool closed;
};

bool aql_handover_is_needed(const struct aql_handover *handover, const struct aql_context *context);
bool aql_handover_admits(const struct aql_handover *handover, const struct aql_context *context);
void aql_handover_claim(struct aql_handover *handover, struct aql_slots *slots,
			const struct aql_context *context);

ktime_t aql_handover_advance(struct aql_handover *handover, struct aql_slots *slots,
			     struct aql_context *rival, ktime_t now);
void aql_handover_finish(struct aql_handover *handover, struct aql_slots *slots,
			 struct aql_context *context);
void aql_handover_pause(struct aql_handover *handover);
void aql_handover_cancel(struct aql_handover *handover);
void aql_handover_reset(struct aql_handover *handover);

#endif
