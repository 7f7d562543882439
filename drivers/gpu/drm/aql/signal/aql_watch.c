// SPDX-License-Identifier: GPL-2.0-only

/**
 * DOC: Signals
 *
 * The value of a signal is in the client's memory, where the command processor decrements it.
 * If the ``amd_signal_t`` names a mailbox, the command processor then stores the signal's id
 * there and raises an interrupt with it. The handler finds the file by PASID and the signal by
 * id, and tests that signal's *watches*. A sleeping thread and an eventfd are both watches. The
 * mailbox matters only when interrupts were lost: one that is not empty stands for an interrupt.
 *
 * No wake-up is lost, because each side writes first and reads after a full barrier. The GPU
 * changes the value and then interrupts. The CPU changes it and then reads ``waiters``. A watch
 * is attached and counted in ``waiters``, and then reads the value.
 *
 * A met condition is not yet a success, because a kernel that faults runs on and completes.
 * So a watch reads the value, then has every earlier fault delivered, and only then fires.
 */

#include <aql/hsa.h>

#include "aql_trace.h"
#include "signal/aql_watch.h"

static void aql_signal_count_watch(struct aql_signal *signal, int change)
{
	signal->watch_count += change;
	if (signal->shared)
		WRITE_ONCE(signal->shared->waiters, signal->watch_count);
}

/* Ends a watch without firing it. Does nothing to one that has ended. */
void aql_watch_detach(struct aql_watch *watch)
{
	if (!watch->signal)
		return;

	list_del_init(&watch->link);
	list_del_init(&watch->dependency_link);
	aql_signal_count_watch(watch->signal, -1);
	watch->signal = NULL;
}

static bool aql_condition_met(u32 condition, s64 operand, s64 value, u64 wakes)
{
	switch (condition) {
	case DRM_AQL_CONDITION_EQ:
		return value == operand;
	case DRM_AQL_CONDITION_NE:
		return value != operand;
	case DRM_AQL_CONDITION_LT:
		return value < operand;
	case DRM_AQL_CONDITION_GTE:
		return value >= operand;
	default:
		return wakes != operand;
	}
}

/* Returns 0 if the condition is met, an error if it never will be, or AQL_WATCH_PENDING. */
static int aql_watch_evaluate(struct aql_signals *signals, struct aql_watch *watch)
{
	const struct aql_signal *signal = watch->signal;
	/* Acquire: whoever is woken sees what was released with the value. */
	s64 value = signal->shared ? smp_load_acquire(&signal->shared->value) : 0;
	bool met = aql_condition_met(watch->condition, watch->value, value, signal->wakes);
	bool failed = watch->dependency && watch->dependency->failed;
	int err;

	watch->wakes = signal->wakes;
	if (!met && !failed)
		return aql_client_error(signals->client) ?: AQL_WATCH_PENDING;

	/* A kernel that has faulted completes too. This must come after the value is read. */
	err = aql_client_check_faults(signals->client);
	if (err)
		return err;
	return met ? 0 : -EPIPE;
}

/* Whether firing ends the watch, for another reason than the end of its signal. */
static bool aql_watch_fires_once(const struct aql_watch *watch)
{
	return !watch->persistent || (watch->dependency && watch->dependency->gone);
}

/* Tells the watch's owner the @result. */
void aql_watch_fire(struct aql_signals *signals, struct aql_watch *watch, int result)
{
	if (aql_watch_fires_once(watch) || result == -EIDRM)
		aql_watch_detach(watch);
	else if (watch->condition == DRM_AQL_CONDITION_CHANGED)
		watch->value = watch->wakes;

	trace_aql_wake(signals->client->pasid, watch->signal_id, result);
	watch->fire(watch, result);
}

/*
 * Fires an attached watch if its condition holds or has failed. A persistent watch reports a
 * met condition once for each wake, so it does that only if its signal was @woken.
 */
void aql_watch_test(struct aql_signals *signals, struct aql_watch *watch, bool woken)
{
	int result = aql_watch_evaluate(signals, watch);

	lockdep_assert_held(aql_signals_lock(signals));

	if (result == AQL_WATCH_PENDING)
		return;
	if (result || woken || aql_watch_fires_once(watch))
		aql_watch_fire(signals, watch, result);
}

static struct aql_dependency *aql_watch_find_dependency(struct aql_signals *signals, u32 queue_id)
{
	/* Stands for any queue that was destroyed. A watch on it ends at its first test. */
	static struct aql_dependency destroyed = { .failed = true, .gone = true };

	if (!queue_id)
		return NULL;
	if (queue_id > signals->last_queue_id)
		return ERR_PTR(-ENOENT);
	return xa_load(&signals->dependencies, queue_id) ?: &destroyed;
}

/* Starts a watch. It may fire before this returns. */
int aql_watch_attach(struct aql_signals *signals, struct aql_watch *watch)
{
	struct aql_dependency *dependency = aql_watch_find_dependency(signals, watch->queue_id);
	struct aql_signal *signal = xa_load(&signals->ids, watch->signal_id);

	lockdep_assert_held(aql_signals_lock(signals));

	if (watch->condition > DRM_AQL_CONDITION_CHANGED)
		return -EINVAL;
	if (!signal || IS_ERR(dependency))
		return -ENOENT;
	if (!signal->shared && watch->condition != DRM_AQL_CONDITION_CHANGED)
		return -EINVAL;
	if (signal->watch_count >= AQL_MAX_SIGNAL_WATCHES)
		return -ENOSPC;

	watch->signal = signal;
	watch->dependency = dependency;
	list_add_tail(&watch->link, &signal->watches);
	INIT_LIST_HEAD(&watch->dependency_link);
	if (dependency && !dependency->gone)
		list_add_tail(&watch->dependency_link, &dependency->watches);
	aql_signal_count_watch(signal, 1);

	/* Pairs with the fence between a CPU's store to the value and its load of waiters. */
	smp_mb();
	aql_watch_test(signals, watch, true);
	return 0;
}

/* Drops the signal lock for a moment, to let interrupts and other tasks in during a long walk. */
void aql_signals_relax(struct aql_signals *signals)
{
	xa_unlock_irq(&signals->ids);
	cond_resched();
	xa_lock_irq(&signals->ids);
}
