// SPDX-License-Identifier: GPL-2.0-only
/* Sleeping until any or all of an array of conditions hold. */

#include <linux/hrtimer.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "aql_signal.h"
#include "aql_uaccess.h"
#include "aql_vm.h"
#include "aql_wait.h"

struct aql_waiter {
	struct task_struct *task;
	/* Conditions that have yet to be met; 0 after a failure. Under the signal lock. */
	u32 needed;
};

struct aql_wait_watch {
	struct aql_watch base;
	struct aql_waiter *waiter;
	struct drm_aql_wait_item item;
};

static void aql_wait_fire(struct aql_watch *base, int result)
{
	struct aql_wait_watch *watch = container_of(base, typeof(*watch), base);
	struct aql_waiter *waiter = watch->waiter;

	watch->item.result = result;
	if (!waiter->needed)
		return;

	WRITE_ONCE(waiter->needed, result ? 0 : waiter->needed - 1);
	if (!waiter->needed)
		wake_up_process(waiter->task);
}

static int aql_wait_attach(struct aql_signals *signals, struct aql_wait_watch *watch,
			   struct aql_waiter *waiter)
{
	watch->base = (struct aql_watch){
		.condition = watch->item.condition,
		.value = watch->item.value,
		.fire = aql_wait_fire,
		.signal_id = watch->item.signal_id,
	};
	watch->waiter = waiter;
	watch->item.result = AQL_WATCH_PENDING;

	guard(spinlock_irq)(aql_signals_lock(signals));
	return aql_watch_attach(signals, &watch->base, watch->item.queue_id);
}

/* Taking the lock also waits for a callback that is still using the waiter. */
static void aql_wait_detach(struct aql_signals *signals, struct aql_wait_watch *watch)
{
	guard(spinlock_irq)(aql_signals_lock(signals));

	aql_watch_retest(signals, &watch->base);
	aql_watch_detach(&watch->base);
	watch->item.wake_count = watch->base.wakes;
}

/* Sleeps until the watches end the wait, the deadline passes or a POSIX signal arrives. */
static void aql_wait_sleep(struct aql_waiter *waiter, ktime_t deadline)
{
	for (;;) {
		set_current_state(TASK_INTERRUPTIBLE);
		if (!READ_ONCE(waiter->needed) || signal_pending(current))
			break;
		if (!schedule_hrtimeout_range(deadline == KTIME_MAX ? NULL : &deadline,
					      current->timer_slack_ns, HRTIMER_MODE_ABS))
			break;
	}
	__set_current_state(TASK_RUNNING);
}

/* Sets the index, and returns 0, an item's error, or AQL_WATCH_PENDING. */
static int aql_wait_conclude(const struct aql_wait_watch *watches, struct drm_aql_signal_wait *args)
{
	u32 met = args->count, failed = args->count, pending = 0, i;

	for (i = args->count; i--;) {
		if (watches[i].item.result == AQL_WATCH_PENDING)
			pending++;
		else if (watches[i].item.result)
			failed = i;
		else
			met = i;
	}

	args->index = met;
	if (met < args->count && !(args->flags & DRM_AQL_WAIT_ALL))
		return 0;

	if (failed < args->count) {
		args->index = failed;
		return watches[failed].item.result;
	}

	if (pending)
		args->index = args->count;
	return pending ? AQL_WATCH_PENDING : 0;
}

static int aql_wait_run(struct aql_signals *signals, struct aql_wait_watch *watches,
			struct drm_aql_signal_wait *args)
{
	struct aql_waiter waiter = {
		.task = current,
		.needed = args->flags & DRM_AQL_WAIT_ALL ? args->count : 1,
	};
	u32 attached, i;
	int err = 0;

	for (attached = 0; attached < args->count; attached++) {
		struct aql_wait_watch *watch = &watches[attached];

		err = aql_array_get(&watch->item, sizeof(watch->item), args->items, args->stride,
				    attached) ?: aql_wait_attach(signals, watch, &waiter);
		if (err)
			break;
	}

	if (!err && args->deadline_ns && READ_ONCE(waiter.needed))
		aql_wait_sleep(&waiter, args->deadline_ns);

	/* A fault whose interrupt is late should not pass for a timeout. */
	if (READ_ONCE(waiter.needed))
		aql_vm_check_faults(signals->vm);

	for (i = 0; i < attached; i++)
		aql_wait_detach(signals, &watches[i]);

	args->index = attached;
	if (err)
		return err;

	err = aql_wait_conclude(watches, args);
	/* The deadline is absolute and no input has changed, so the call can be repeated. */
	if (err == AQL_WATCH_PENDING && ktime_get() < args->deadline_ns)
		return -ERESTARTSYS;

	for (i = 0; i < args->count; i++)
		if (copy_to_user(aql_array_element(args->items, args->stride, i), &watches[i].item,
				 sizeof(watches[i].item)))
			return -EFAULT;
	return err;
}

int aql_wait(struct aql_signals *signals, struct drm_aql_signal_wait *args)
{
	struct aql_wait_watch few[2], *watches = few;
	int err;

	args->index = args->count;
	if (args->flags & ~DRM_AQL_WAIT_ALL || args->deadline_ns < 0)
		return -EINVAL;
	err = aql_array_check(args->count, AQL_MAX_WAIT_ITEMS, args->stride, sizeof(few->item));
	if (err)
		return err;

	if (args->count > ARRAY_SIZE(few)) {
		watches = kvmalloc_array(args->count, sizeof(*watches), GFP_KERNEL_ACCOUNT);
		if (!watches)
			return -ENOMEM;
	}

	err = aql_wait_run(signals, watches, args);
	if (watches != few)
		kvfree(watches);
	return err;
}
