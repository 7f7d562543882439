// SPDX-License-Identifier: GPL-2.0-only

/**
 * DOC: Scheduling
 *
 * The chip holds 16 queues of 15 address spaces. While everything fits, each queue is
 * loaded once and the scheduler does not run again. Beyond that, queues take turns.
 *
 * A queue leaves its HQD only by draining: it starts no more packets and its waves run
 * to their end. Nobody waits for that. A queue that does not drain keeps its HQD, and
 * after a short while the next best is asked instead: idle ones first, then blocked
 * ones, then busy ones whose slice is over.
 *
 * Without an HQD, an idle queue is *parked*, and its next doorbell wakes it. One with
 * work is *waiting*. Nothing announces the end of a barrier, so a waiting queue that is
 * blocked is looked at on a timer, with back-off, and takes nobody's HQD until then.
 *
 * All decisions are made in aql_sched_run(), in time linear in the number of queues.
 */

#include <linux/delay.h>
#include <linux/module.h>
#include <linux/sched/mm.h>

#include <drm/drm_managed.h>

#include "aql_slot.h"
#include "aql_trace.h"
#include "aql_vmid.h"

static unsigned int drain_timeout_ms = 500;
module_param(drain_timeout_ms, uint, 0644);
MODULE_PARM_DESC(drain_timeout_ms, "Time that a queue's waves get to finish before they are reset");

static bool swap_blocked = true;
module_param(swap_blocked, bool, 0444);
MODULE_PARM_DESC(swap_blocked, "Also swap out queues that still have packets (default: yes)");

/* A drain that takes longer than this is not counted on. */
#define AQL_DRAIN_PATIENCE	(20 * NSEC_PER_MSEC)
/* A drain that takes longer than this has waves to wait for. */
#define AQL_IDLE_DRAIN		NSEC_PER_MSEC
/* The time to drain that a queue gets when it has missed its deadline. */
#define AQL_DEADLINE_GRACE	(100 * NSEC_PER_MSEC)
#define AQL_MAX_BACKOFF		(32 * NSEC_PER_MSEC)
/* Busy queues replaced in one pass; a swap is some sixty register writes. */
#define AQL_TURNS_PER_PASS	2

/* A higher priority stays for longer and returns sooner; none starves. */
static const struct {
	u32 slice_ms, delay_ms;
} aql_shares[] = {
	[AQL_HQD_PRIORITY_LOW] = { 10, 640 },
	[AQL_HQD_PRIORITY_NORMAL] = { 40, 160 },
	[AQL_HQD_PRIORITY_HIGH] = { 160, 0 },
};

struct aql_pass {
	struct aql_sched *sched;
	ktime_t now;
	/* When the next pass is needed. */
	ktime_t next;
	/* Draining HQDs on which a waiting queue already counts. */
	unsigned long promised;
	/* HQDs whose queue has been probed, and with what result. */
	unsigned long probed;
	enum aql_activity activity[AQL_HW_MAX_HQDS];
	unsigned int turns;
};

static struct aql_sched *aql_entity_sched(const struct aql_entity *entity)
{
	return entity->context->adev->sched;
}

static ktime_t aql_drain_timeout(void)
{
	return ms_to_ktime(READ_ONCE(drain_timeout_ms));
}

static void aql_pass_again_at(struct aql_pass *pass, ktime_t when)
{
	pass->next = min(pass->next, when);
}

/* The longer something has not happened, the less often it is looked for. */
static void aql_pass_back_off(struct aql_pass *pass, ktime_t since)
{
	aql_pass_again_at(pass, pass->now + min_t(s64, (pass->now - since) / 4, AQL_MAX_BACKOFF));
}

/*
 * The read index tells when packets start, but not when they end. Only a drain tells
 * whether waves are still running, so that is asked for when the deadline has passed.
 */
static bool aql_pass_overdue(struct aql_pass *pass, struct aql_entity *entity)
{
	struct aql_progress progress = entity->ops->probe(entity);
	bool moved = progress.read_index != entity->watched_index;

	entity->watched_index = progress.read_index;
	entity->launched |= moved;
	if (moved || (!entity->launched && progress.activity != AQL_READY))
		entity->progress_at = pass->now;

	aql_pass_again_at(pass, pass->now + entity->deadline / 4);
	return pass->now - entity->progress_at >= entity->deadline;
}

static bool aql_pass_must_leave(struct aql_pass *pass, struct aql_entity *entity)
{
	if (entity->goal == AQL_GOAL_FINISH) {
		if (entity->ops->probe(entity).activity == AQL_IDLE)
			entity->goal = AQL_GOAL_STOP;
		aql_pass_back_off(pass, pass->sched->changed_at);
	}

	return (entity->deadline && aql_pass_overdue(pass, entity)) ||
	       entity->retired || entity->goal == AQL_GOAL_STOP;
}

/* Tells the owner of a stopped address space that it has work, which is waiting for it. */
static void aql_context_ask_to_resume(struct aql_context *context)
{
	if (context->stops)
		queue_work(context->adev->wq, &context->resume_work);
}

/* Looks after an entity that has an HQD. @too_hot is since when, or 0. */
static void aql_pass_tend(struct aql_pass *pass, struct aql_entity *entity, ktime_t too_hot)
{
	struct aql_sched *sched = pass->sched;
	ktime_t kill_at;

	if (entity->place == AQL_PLACE_LOADED && (too_hot || aql_pass_must_leave(pass, entity)))
		aql_slot_drain(sched, entity);
	if (entity->place != AQL_PLACE_DRAINING || aql_slot_poll(sched, entity))
		return;

	if (pass->now - entity->draining_since >= AQL_IDLE_DRAIN)
		aql_context_ask_to_resume(entity->context);

	kill_at = entity->kill_at;
	if (too_hot)
		kill_at = min(kill_at, max(too_hot, entity->draining_since) + aql_drain_timeout());
	if (entity->deadline)
		kill_at = min(kill_at, max(entity->progress_at + entity->deadline,
					   entity->draining_since) + AQL_DEADLINE_GRACE);

	if (pass->now >= kill_at && aql_slots_usable(sched)) {
		aql_slot_kill(sched, entity);
	} else {
		aql_pass_again_at(pass, kill_at);
		aql_pass_back_off(pass, entity->draining_since);
	}
}

static enum aql_activity aql_pass_activity(struct aql_pass *pass, struct aql_entity *entity)
{
	if (!__test_and_set_bit(entity->hqd, &pass->probed))
		pass->activity[entity->hqd] = entity->ops->probe(entity).activity;
	return pass->activity[entity->hqd];
}

static ktime_t aql_slice_end(const struct aql_entity *entity)
{
	return ktime_add_ms(entity->loaded_at, aql_shares[entity->config.priority].slice_ms);
}

static bool aql_file_at_limit(const struct aql_entity *entity)
{
	return entity->context->resident >= AQL_MAX_RESIDENT_PER_FILE;
}

/* Who should give way to @waiter. It may be draining already. */
static struct aql_entity *aql_pass_pick_victim(struct aql_pass *pass, struct aql_entity *waiter)
{
	enum aql_activity activity, best_activity = AQL_READY;
	struct aql_entity *entity, *best = NULL;
	unsigned int hqd;

	aql_for_each_slot(hqd, pass->sched) {
		entity = pass->sched->slots[hqd];
		if (test_bit(hqd, &pass->promised) ||
		    (aql_file_at_limit(waiter) && entity->context != waiter->context))
			continue;

		if (entity->place == AQL_PLACE_DRAINING) {
			if (pass->now - entity->draining_since < AQL_DRAIN_PATIENCE)
				return entity;
			continue;
		}

		activity = aql_pass_activity(pass, entity);
		if ((activity != AQL_IDLE && !swap_blocked) ||
		    (activity == AQL_READY && (!pass->turns || pass->now < aql_slice_end(entity))))
			continue;

		if (!best || activity < best_activity ||
		    (activity == best_activity && aql_slice_end(entity) < aql_slice_end(best))) {
			best = entity;
			best_activity = activity;
		}
	}
	return best;
}

/* Returns true if @victim has left; otherwise its HQD is promised. */
static bool aql_pass_evict(struct aql_pass *pass, struct aql_entity *victim)
{
	unsigned int hqd = victim->hqd;

	if (victim->place == AQL_PLACE_LOADED) {
		bool busy = aql_pass_activity(pass, victim) == AQL_READY;

		aql_slot_drain(pass->sched, victim);
		if (busy) {
			pass->turns--;
		} else if (aql_slot_poll_briefly(pass->sched, victim)) {
			__clear_bit(hqd, &pass->probed);
			return true;
		}
	}

	__set_bit(hqd, &pass->promised);
	return false;
}

/*
 * There are as many client VMIDs as HQDs but one. So if an HQD is free and no VMID is,
 * each loaded queue has a VMID to itself, and the next eviction frees one.
 */
static bool aql_pass_make_room(struct aql_pass *pass, struct aql_entity *waiter)
{
	while (!aql_slot_fits(pass->sched, waiter)) {
		struct aql_entity *victim = aql_pass_pick_victim(pass, waiter);

		if (!victim || !aql_slots_usable(pass->sched) || !aql_pass_evict(pass, victim))
			return false;
	}
	return true;
}

static void aql_pass_sort_arrivals(struct aql_pass *pass)
{
	struct aql_entity *entity, *next, *before;
	struct aql_sched *sched = pass->sched;

	list_for_each_entry_safe(entity, next, &sched->arriving, link) {
		entity->turn = ktime_add_ms(pass->now,
					    aql_shares[entity->config.priority].delay_ms);
		list_for_each_entry_reverse(before, &sched->waiting, link)
			if (before->turn <= entity->turn)
				break;
		list_move(&entity->link, &before->link);
	}
}

static void aql_pass_park(struct aql_pass *pass, struct aql_entity *entity)
{
	struct aql_sched *sched = pass->sched;

	list_move_tail(&entity->link, &sched->parked);
	WRITE_ONCE(entity->place, AQL_PLACE_PARKED);
	entity->ops->park(entity, true);

	/* Either we see the new write index, or aql_sched_wake() sees us parked. */
	smp_mb();
	if (entity->ops->probe(entity).activity != AQL_IDLE) {
		aql_slot_requeue(sched, entity);
		aql_pass_again_at(pass, pass->now);
	}
}

/* Serves queues that can run. Returns true if one of them is left for lack of room. */
static bool aql_pass_load_ready(struct aql_pass *pass)
{
	struct aql_entity *entity, *next, *ahead = NULL;
	struct aql_sched *sched = pass->sched;
	bool crowded = false;

	list_for_each_entry_safe(entity, next, &sched->waiting, link) {
		if (!aql_slot_admits(sched, entity) ||
		    entity->ops->probe(entity).activity != AQL_READY)
			continue;

		if (aql_pass_make_room(pass, entity)) {
			if (!ahead || !aql_slot_fits(sched, ahead)) {
				aql_slot_load(sched, entity);
				continue;
			}
			/* Room goes by turn, and not to the one whose victim left sooner. */
			aql_slot_load(sched, ahead);
			ahead = NULL;
		}

		ahead = ahead ?: entity;
		crowded |= !aql_file_at_limit(entity);
		aql_pass_again_at(pass, pass->now);
	}
	return crowded;
}

/* Spare HQDs go to the others, as a loaded queue needs neither timer nor trap. */
static void aql_pass_settle_rest(struct aql_pass *pass, bool crowded)
{
	struct aql_sched *sched = pass->sched;
	struct aql_entity *entity, *next;

	list_for_each_entry_safe(entity, next, &sched->waiting, link) {
		bool idle = entity->ops->probe(entity).activity == AQL_IDLE;

		if (idle && entity->goal == AQL_GOAL_FINISH) {
			entity->goal = AQL_GOAL_STOP;
			aql_slot_requeue(sched, entity);
		} else if (!crowded && aql_slot_fits(sched, entity)) {
			aql_slot_load(sched, entity);
		} else if (idle) {
			aql_pass_park(pass, entity);
		} else {
			aql_context_ask_to_resume(entity->context);
			aql_pass_back_off(pass, sched->changed_at);
		}
	}

	list_for_each_entry_safe(entity, next, &sched->parked, link) {
		if (crowded || aql_slots_full(sched))
			break;
		if (aql_slot_fits(sched, entity))
			aql_slot_load(sched, entity);
	}
}

/* Moves the shader cores toward the first other trust domain that has a queue ready to run. */
static void aql_pass_share_cores(struct aql_pass *pass)
{
	struct aql_sched *sched = pass->sched;
	struct aql_entity *entity;

	list_for_each_entry(entity, &sched->waiting, link) {
		if (aql_slots_usable(sched) && aql_handover_is_needed(sched, entity->context) &&
		    !entity->context->stops && entity->ops->probe(entity).activity == AQL_READY) {
			aql_pass_again_at(pass,
					  aql_handover_advance(sched, entity->context, pass->now));
			return;
		}
	}
	aql_handover_cancel(sched);
}

/* Cores that nobody uses go to a domain whose queues are idle too, which then start at once. */
static bool aql_pass_give_unused_cores(struct aql_pass *pass)
{
	struct aql_sched *sched = pass->sched;
	struct aql_entity *entity;

	entity = list_first_entry_or_null(&sched->parked, struct aql_entity, link);
	if (sched->taken || !entity || entity->context->stops || !aql_slots_usable(sched) ||
	    !aql_handover_is_needed(sched, entity->context))
		return false;

	aql_handover_finish(sched, entity->context);
	return true;
}

static void aql_pass_admit(struct aql_pass *pass)
{
	struct aql_sched *sched = pass->sched;
	unsigned int hqd;
	bool crowded;

	aql_pass_sort_arrivals(pass);
	aql_pass_share_cores(pass);
	crowded = aql_pass_load_ready(pass);
	aql_pass_sort_arrivals(pass);
	aql_pass_settle_rest(pass, crowded);
	if (aql_pass_give_unused_cores(pass))
		aql_pass_settle_rest(pass, false);

	/* What has just been loaded or asked to leave has not been tended yet. */
	aql_for_each_slot(hqd, sched) {
		const struct aql_entity *entity = sched->slots[hqd];

		if (entity->place == AQL_PLACE_DRAINING)
			aql_pass_back_off(pass, entity->draining_since);
		else if (entity->goal == AQL_GOAL_FINISH)
			aql_pass_back_off(pass, sched->changed_at);
		else if (entity->deadline)
			aql_pass_again_at(pass, pass->now + entity->deadline / 4);
	}
}

/* One pass. If @reload is on an HQD, it leaves that first. */
static void aql_sched_run(struct aql_sched *sched, struct aql_entity *reload)
{
	struct aql_pass pass = { .sched = sched, .next = KTIME_MAX, .turns = AQL_TURNS_PER_PASS };
	ktime_t too_hot = READ_ONCE(sched->too_hot_since);
	struct aql_device *adev = sched->adev;
	struct aql_access access;
	unsigned int hqd;

	lockdep_assert_held(&sched->lock);

	if (!aql_device_enter(adev, READ_ONCE(adev->epoch), &access))
		return;

	if (reload)
		aql_slot_drain(sched, reload);

	pass.now = ktime_get();
	aql_for_each_slot(hqd, sched)
		if (aql_slots_usable(sched))
			aql_pass_tend(&pass, sched->slots[hqd], too_hot);
	if (!too_hot)
		aql_pass_admit(&pass);

	trace_aql_sched_pass(pass.next == KTIME_MAX ? -1 : ktime_us_delta(pass.next, pass.now));
	if (pass.next == KTIME_MAX || !aql_slots_usable(sched))
		cancel_delayed_work(&sched->timer);
	else
		mod_delayed_work(adev->wq, &sched->timer,
				 max(nsecs_to_jiffies(max(pass.next - pass.now, 0)), 1));

	aql_device_exit(adev, &access);
}

void aql_sched_poke(struct aql_device *adev)
{
	guard(mutex)(&adev->sched->lock);
	aql_sched_run(adev->sched, NULL);
}

static void aql_sched_work(struct work_struct *work)
{
	aql_sched_poke(container_of(work, struct aql_sched, timer.work)->adev);
}

static void aql_sched_thermal_work(struct work_struct *work)
{
	aql_sched_poke(container_of(work, struct aql_sched, thermal_work)->adev);
}

static void aql_sched_fini(struct drm_device *drm, void *data)
{
	struct aql_sched *sched = data;

	cancel_work_sync(&sched->thermal_work);
	cancel_delayed_work_sync(&sched->timer);
	aql_handover_reset(sched);
}

int aql_sched_init(struct aql_device *adev)
{
	struct aql_sched *sched = drmm_kzalloc(&adev->drm, sizeof(*sched), GFP_KERNEL);

	if (!sched)
		return -ENOMEM;

	sched->adev = adev;
	INIT_DELAYED_WORK(&sched->timer, aql_sched_work);
	INIT_WORK(&sched->thermal_work, aql_sched_thermal_work);
	mutex_init(&sched->lock);
	INIT_LIST_HEAD(&sched->arriving);
	INIT_LIST_HEAD(&sched->waiting);
	INIT_LIST_HEAD(&sched->parked);
	adev->sched = sched;

	/* MMU notifiers take the lock, so teach lockdep that nothing is allocated under it. */
	fs_reclaim_acquire(GFP_KERNEL);
	might_lock(&sched->lock);
	fs_reclaim_release(GFP_KERNEL);

	return drmm_add_action_or_reset(&adev->drm, aql_sched_fini, sched);
}

/* From any context. */
void aql_sched_set_too_hot(struct aql_device *adev, bool too_hot)
{
	if (too_hot)
		cmpxchg64(&adev->sched->too_hot_since, 0, ktime_get());
	else
		WRITE_ONCE(adev->sched->too_hot_since, 0);
	queue_work(adev->wq, &adev->sched->thermal_work);
}

bool aql_sched_is_stuck(struct aql_device *adev)
{
	return READ_ONCE(adev->sched->stuck);
}

/* Calls @lose for each queue that the reset takes. If it fails, it ends the epoch. */
void aql_sched_reset_engine(struct aql_device *adev, void (*lose)(struct aql_context *context))
{
	struct aql_sched *sched = adev->sched;
	struct aql_access access;

	guard(mutex)(&sched->lock);

	if (!aql_device_enter(adev, READ_ONCE(adev->epoch), &access))
		return;
	aql_slot_reset_engine(sched, aql_drain_timeout(), lose);
	aql_device_exit(adev, &access);

	aql_sched_run(sched, NULL);
}

/* The card is halted, and no queue of this epoch runs again. */
void aql_sched_abort(struct aql_device *adev)
{
	struct aql_sched *sched = adev->sched;
	struct aql_entity *entity, *next;
	unsigned int hqd;

	guard(mutex)(&sched->lock);

	aql_for_each_slot(hqd, sched)
		aql_slot_forget(sched, sched->slots[hqd]);

	list_splice_init(&sched->arriving, &sched->waiting);
	list_splice_init(&sched->parked, &sched->waiting);
	list_for_each_entry_safe(entity, next, &sched->waiting, link) {
		entity->retired = true;
		aql_slot_requeue(sched, entity);
	}

	aql_handover_reset(sched);
	WRITE_ONCE(sched->stuck, false);
	WRITE_ONCE(sched->too_hot_since, 0);
}

u64 aql_sched_resident_ns(struct aql_context *context)
{
	struct aql_sched *sched = context->adev->sched;
	unsigned int hqd;
	u64 total;

	guard(mutex)(&sched->lock);

	total = context->resident_ns;
	aql_for_each_slot(hqd, sched)
		if (sched->slots[hqd]->context == context)
			total += ktime_get() - sched->slots[hqd]->loaded_at;
	return total;
}

/*
 * Keeps every queue of @context from starting another packet, until as many calls of
 * aql_sched_resume_context() have come. Running waves go on. It allocates nothing and waits
 * for no drain, so an MMU notifier can call it.
 */
void aql_sched_stop_context(struct aql_context *context)
{
	struct aql_device *adev = context->adev;
	struct aql_sched *sched = adev->sched;
	struct aql_access access;
	unsigned int hqd;

	guard(mutex)(&sched->lock);

	context->stops++;
	if (!context->resident || !aql_device_enter(adev, context->epoch, &access))
		return;

	/* Polling reads a register, so the request has reached the card by the time we return. */
	aql_for_each_slot(hqd, sched) {
		if (sched->slots[hqd]->context == context) {
			aql_slot_drain(sched, sched->slots[hqd]);
			aql_slot_poll(sched, sched->slots[hqd]);
		}
	}
	mod_delayed_work(adev->wq, &sched->timer, 0);
	aql_device_exit(adev, &access);
}

void aql_sched_resume_context(struct aql_context *context)
{
	struct aql_sched *sched = context->adev->sched;

	guard(mutex)(&sched->lock);
	if (!--context->stops)
		aql_sched_run(sched, NULL);
}

/* The entity is zeroed but for what its owner sets. It starts stopped. */
void aql_entity_init(struct aql_entity *entity)
{
	INIT_LIST_HEAD(&entity->link);
	entity->kill_at = KTIME_MAX;
}

static void aql_sched_reconsider(struct aql_sched *sched, struct aql_entity *entity)
{
	/* aql_sched_abort() cannot see an entity that was off at the time. */
	if (entity->context->epoch != READ_ONCE(sched->adev->epoch))
		entity->retired = true;

	if (!aql_entity_resident(entity))
		aql_slot_requeue(sched, entity);
	aql_sched_run(sched, entity->retired || entity->goal == AQL_GOAL_STOP ? entity : NULL);
}

void aql_sched_set_goal(struct aql_entity *entity, enum aql_goal goal)
{
	struct aql_sched *sched = aql_entity_sched(entity);

	guard(mutex)(&sched->lock);
	entity->goal = goal;
	aql_sched_reconsider(sched, entity);
}

/* An HQD takes its settings only at a load, so this makes the entity load again. */
void aql_sched_update(struct aql_entity *entity, const struct aql_entity_update *update)
{
	struct aql_sched *sched = aql_entity_sched(entity);

	guard(mutex)(&sched->lock);

	if (update->priority)
		entity->config.priority = *update->priority;
	if (update->cu_mask)
		memcpy(entity->config.cu_mask, update->cu_mask, sizeof(entity->config.cu_mask));
	if (update->deadline_ms) {
		entity->deadline = ms_to_ktime(*update->deadline_ms);
		entity->progress_at = ktime_get();
	}
	aql_sched_run(sched, entity);
}

/* Call this after the write index has moved. */
void aql_sched_wake(struct aql_entity *entity)
{
	struct aql_sched *sched = aql_entity_sched(entity);

	/* Pairs with the barrier in aql_pass_park(). */
	smp_mb();
	if (READ_ONCE(entity->place) != AQL_PLACE_PARKED)
		return;

	guard(mutex)(&sched->lock);
	aql_sched_reconsider(sched, entity);
}

static void aql_sched_write_doorbell(struct aql_entity *entity, u64 index)
{
	struct aql_device *adev = entity->context->adev;
	struct aql_access access;

	if (aql_device_enter(adev, entity->context->epoch, &access)) {
		aql_hw_ring_doorbell(adev->hw, entity->config.doorbell, index);
		aql_device_exit(adev, &access);
	}
}

/* Takes no lock for a loaded queue: with no HQD behind it, a doorbell just goes nowhere. */
void aql_sched_ring(struct aql_entity *entity, u64 index)
{
	if (likely(!aql_shared_doorbell_page)) {
		aql_sched_write_doorbell(entity, index);
	} else {
		guard(mutex)(&aql_entity_sched(entity)->lock);
		if (aql_entity_resident(entity))
			aql_sched_write_doorbell(entity, index);
	}
	aql_sched_wake(entity);
}

/* From the next pass on, stops it for good. Its waves get the drain timeout, or none. */
void aql_sched_retire(struct aql_entity *entity, bool at_once)
{
	struct aql_sched *sched = aql_entity_sched(entity);

	guard(mutex)(&sched->lock);
	entity->retired = true;
	entity->kill_at = min(entity->kill_at, ktime_get() + (at_once ? 0 : aql_drain_timeout()));
	if (!aql_entity_resident(entity))
		aql_slot_requeue(sched, entity);
}

/*
 * Returns when the hardware and the scheduler have let go of a retired entity. Each rung
 * of the recovery ladder is bounded, and the last one cannot fail.
 */
void aql_sched_wait_retired(struct aql_entity *entity)
{
	struct aql_sched *sched = aql_entity_sched(entity);
	unsigned long us = 10;

	mutex_lock(&sched->lock);
	while (entity->place != AQL_PLACE_OFF) {
		mutex_unlock(&sched->lock);
		fsleep(us);
		us = min(2 * us, AQL_MAX_BACKOFF / NSEC_PER_USEC);
		mutex_lock(&sched->lock);
		if (entity->place != AQL_PLACE_OFF)
			aql_sched_run(sched, NULL);
	}
	mutex_unlock(&sched->lock);
}
