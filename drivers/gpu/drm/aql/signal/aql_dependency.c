// SPDX-License-Identifier: GPL-2.0-only
/* Fails the watches that depend on a queue, when that queue stops on an error or is destroyed. */

#include "aql_compat.h"
#include "signal/aql_watch.h"

static void aql_dependency_test_watches(struct aql_dependency *dependency)
{
	struct aql_signals *signals = dependency->signals;
	LIST_HEAD(untested);

	guard(spinlock_irq)(aql_signals_lock(signals));

	/* Watches come and go while the lock is dropped, so take them one at a time. */
	list_splice_init(&dependency->watches, &untested);
	while (!list_empty(&untested)) {
		struct aql_watch *watch = list_first_entry(&untested, struct aql_watch,
							   dependency_link);

		list_move_tail(&watch->dependency_link, &dependency->watches);
		aql_watch_test(signals, watch, false);
		aql_signals_relax(signals);
	}
}

static void aql_dependency_work(struct work_struct *work)
{
	aql_dependency_test_watches(container_of(work, struct aql_dependency, work));
}

/* Lets watches name the queue with this id. Returns NULL without memory. */
struct aql_dependency *aql_dependency_create(struct aql_signals *signals, u32 queue_id)
{
	struct aql_dependency *dependency = kzalloc_obj(*dependency, GFP_KERNEL_ACCOUNT);

	if (!dependency)
		return NULL;

	dependency->signals = signals;
	dependency->queue_id = queue_id;
	INIT_WORK(&dependency->work, aql_dependency_work);
	INIT_LIST_HEAD(&dependency->watches);
	if (xa_insert(&signals->dependencies, queue_id, dependency, GFP_KERNEL)) {
		kfree(dependency);
		return NULL;
	}

	guard(spinlock_irq)(aql_signals_lock(signals));
	signals->last_queue_id = max(signals->last_queue_id, queue_id);
	return dependency;
}

/* Says whether the queue has stopped on an error with no packet left running. */
void aql_dependency_set_failed(struct aql_dependency *dependency, bool failed)
{
	struct aql_signals *signals = dependency->signals;

	guard(spinlock_irq)(aql_signals_lock(signals));

	if (failed && !dependency->failed)
		queue_work(signals->client->adev->client_wq, &dependency->work);
	dependency->failed = failed;
}

/* Ends every watch that depends on the queue, and frees @dependency, which may be NULL. */
void aql_dependency_destroy(struct aql_dependency *dependency)
{
	if (!dependency)
		return;

	xa_erase(&dependency->signals->dependencies, dependency->queue_id);
	cancel_work_sync(&dependency->work);

	scoped_guard(spinlock_irq, aql_signals_lock(dependency->signals)) {
		dependency->failed = true;
		dependency->gone = true;
	}
	aql_dependency_test_watches(dependency);
	kfree(dependency);
}
