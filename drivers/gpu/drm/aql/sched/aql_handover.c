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

#include "sched/aql_handover.h"
#include "sched/aql_slots.h"

/* How long a domain keeps the cores, whoever else is waiting. */
#define AQL_DOMAIN_SLICE	(10 * NSEC_PER_MSEC)
/* How long the first round of a hand-over loads no queue. */
#define AQL_FIRST_PATIENCE	(20 * NSEC_PER_MSEC)

/* Whether the cores must change hands before a queue of @context can run. */
bool aql_handover_is_needed(const struct aql_handover *handover, const struct aql_context *context)
{
	return !aql_domain_is_nobody(&handover->holder) &&
	       !aql_domain_equal(&handover->holder, context->domain);
}

/* Whether queues of @context may be loaded now. */
bool aql_handover_admits(const struct aql_handover *handover, const struct aql_context *context)
{
	return !handover->closed && !aql_handover_is_needed(handover, context);
}

/* Lets the holder go on while its rival cannot run, and keeps the patience reached so far. */
void aql_handover_pause(struct aql_handover *handover)
{
	handover->closed = false;
}

/* Gives up a hand-over that nobody waits for any more. */
void aql_handover_cancel(struct aql_handover *handover)
{
	handover->patience = 0;
	handover->closed = false;
}

/* Notes that the cores are clean, as after a boot. The next queue to be loaded takes them. */
void aql_handover_reset(struct aql_handover *handover)
{
	aql_domain_put(&handover->holder);
	aql_handover_cancel(handover);
}

/* Notes that a queue of @context, which was admitted, is being loaded. */
void aql_handover_claim(struct aql_handover *handover, struct aql_slots *slots,
			const struct aql_context *context)
{
	if (!aql_domain_is_nobody(&handover->holder))
		return;

	handover->holder = aql_domain_get(context->domain);
	handover->held_since = slots->loader->now(slots);
}

/* Clears the cores, on which no queue is loaded, and gives them to the domain of @context. */
void aql_handover_finish(struct aql_handover *handover, struct aql_slots *slots,
			 struct aql_context *context)
{
	if (!slots->loader->scrub(context))
		return;

	aql_handover_reset(handover);
	aql_handover_claim(handover, slots, context);
}

/* Asks every loaded queue to leave, and frees the slots of those that do so at once. */
static void aql_handover_begin_round(struct aql_handover *handover, struct aql_slots *slots)
{
	unsigned int slot;

	aql_for_each_slot(slot, slots)
		aql_slots_drain(slots, slots->entities[slot]);
	aql_for_each_slot(slot, slots)
		aql_slots_poll(slots, slots->entities[slot], true);

	handover->round_began = slots->loader->now(slots);
	handover->patience = handover->patience ? 2 * handover->patience : AQL_FIRST_PATIENCE;
}

/* Whether a queue that this round has asked to leave is still there. */
static bool aql_handover_has_stragglers(const struct aql_handover *handover,
					const struct aql_slots *slots)
{
	unsigned int slot;

	aql_for_each_slot(slot, slots)
		if (handover->patience && slots->entities[slot]->loaded_at <= handover->round_began)
			return true;
	return false;
}

/*
 * Takes the next step toward giving the cores to the domain of @rival, which has work.
 * Returns when to call again. The policy also calls whenever it has polled a drain.
 */
ktime_t aql_handover_advance(struct aql_handover *handover, struct aql_slots *slots,
			     struct aql_context *rival, ktime_t now)
{
	ktime_t slice_end = handover->held_since + AQL_DOMAIN_SLICE, reopening;

	if (slots->taken && now < slice_end)
		return slice_end;

	if (slots->taken && !aql_handover_has_stragglers(handover, slots))
		aql_handover_begin_round(handover, slots);

	if (!slots->taken) {
		aql_handover_finish(handover, slots, rival);
		return handover->held_since + AQL_DOMAIN_SLICE;
	}

	reopening = handover->round_began + handover->patience;
	handover->closed = now < reopening;
	return handover->closed ? reopening : KTIME_MAX;
}
