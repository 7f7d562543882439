// SPDX-License-Identifier: GPL-2.0-only

/**
 * DOC: Trust domains
 *
 * A wave can read what earlier waves left in LDS and in registers, and all address spaces
 * share the page that faulting accesses land in. So only one *trust domain* has queues on
 * the hardware at a time, and the shader cores are cleared when they go to another. A domain
 * is a user in one user namespace and one PID namespace, as of the file's open(). One
 * person's programs therefore run together, and containers do not.
 *
 * When another domain has work and the holder has had its slice, all queues are asked to
 * drain, and none is loaded meanwhile. Some may be slow, or may be waiting for a kernel that
 * their own domain has yet to run. So after a while the holder may load queues again, until
 * those stragglers have left and the next round begins. Each round waits twice as long as the
 * last, so kernels that overlap cannot keep the cores for ever. A kernel that never ends can.
 */

#include "aql_handover.h"
#include "aql_slot.h"
#include "aql_trace.h"
#include "aql_vmid.h"

/* How long a domain keeps the cores, whoever else is waiting. */
#define AQL_DOMAIN_SLICE	(10 * NSEC_PER_MSEC)
/* How long the first round of a hand-over loads no queue. */
#define AQL_FIRST_PATIENCE	(20 * NSEC_PER_MSEC)

/* Whether queues of @context may be loaded now. */
bool aql_handover_admits(const struct aql_sched *sched, const struct aql_context *context)
{
	const struct aql_handover *handover = &sched->handover;

	return aql_domain_is_nobody(&handover->holder) ||
	       (!handover->closed && aql_domain_equal(&handover->holder, &context->domain));
}

bool aql_handover_is_needed(const struct aql_sched *sched, const struct aql_context *context)
{
	const struct aql_domain *holder = &sched->handover.holder;

	return !aql_domain_is_nobody(holder) && !aql_domain_equal(holder, &context->domain);
}

/* Gives up a hand-over that nobody waits for any more. */
void aql_handover_cancel(struct aql_sched *sched)
{
	sched->handover.stragglers = 0;
	sched->handover.patience = 0;
	sched->handover.closed = false;
}

/* The cores are clean, after a boot or a scrub, and the next queue to be loaded takes them. */
void aql_handover_reset(struct aql_sched *sched)
{
	aql_domain_put(&sched->handover.holder);
	aql_handover_cancel(sched);
}

/* A queue of @context, which was admitted, is being loaded. */
void aql_handover_claim(struct aql_sched *sched, const struct aql_context *context)
{
	if (!aql_domain_is_nobody(&sched->handover.holder))
		return;

	sched->handover.holder = aql_domain_get(&context->domain);
	sched->handover.held_since = ktime_get();
}

/* Clears the cores, on which no queue is loaded, and gives them to the domain of @context. */
void aql_handover_finish(struct aql_sched *sched, const struct aql_context *context)
{
	trace_aql_handover(context->config.pasid);
	if (aql_hw_scrub(sched->adev->hw)) {
		aql_device_fail(sched->adev, "the shader cores could not be cleared");
		return;
	}

	aql_handover_reset(sched);
	aql_handover_claim(sched, context);
}

/* Asks every loaded queue to leave, and takes off those that do so at once. */
static void aql_handover_begin_round(struct aql_sched *sched, ktime_t now)
{
	struct aql_handover *handover = &sched->handover;
	unsigned int hqd;

	aql_for_each_slot(hqd, sched)
		aql_slot_drain(sched, sched->slots[hqd]);
	aql_for_each_slot(hqd, sched)
		aql_slot_poll_briefly(sched, sched->slots[hqd]);

	handover->stragglers = sched->taken;
	handover->patience = 2 * handover->patience ?: AQL_FIRST_PATIENCE;
	handover->closed_until = now + handover->patience;
}

/*
 * Takes the next step toward giving the cores to the domain of @rival, which has work.
 * Returns when to call again; the scheduler also calls whenever it has polled a drain.
 */
ktime_t aql_handover_advance(struct aql_sched *sched, const struct aql_context *rival, ktime_t now)
{
	struct aql_handover *handover = &sched->handover;
	ktime_t slice_end = handover->held_since + AQL_DOMAIN_SLICE;

	if (sched->taken && now < slice_end)
		return slice_end;

	if (sched->taken && !handover->stragglers)
		aql_handover_begin_round(sched, now);

	if (!sched->taken) {
		aql_handover_finish(sched, rival);
		return handover->held_since + AQL_DOMAIN_SLICE;
	}

	handover->closed = now < handover->closed_until;
	return handover->closed ? handover->closed_until : KTIME_MAX;
}
