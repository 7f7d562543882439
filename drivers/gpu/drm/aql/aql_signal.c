// SPDX-License-Identifier: GPL-2.0-only

/**
 * DOC: Signals
 *
 * The value of a signal is in the client's memory, where the command processor
 * decrements it. If the ``amd_signal_t`` names a mailbox, the command processor then
 * stores the id there and interrupts with it. The handler finds the file by PASID and
 * the signal by id, and tests that signal's watches. The mailbox matters only when
 * interrupts were lost: one that is not empty stands for an interrupt.
 *
 * No wake-up is lost, because each side writes first and reads after a full barrier.
 * The GPU changes the value and then interrupts; the CPU changes it and then reads
 * ``waiters``; a watch is attached and counted in ``waiters``, and then reads the value.
 *
 * A met condition is not yet a success, because a kernel that faults runs on and completes.
 * So a watch reads the value, then has every earlier fault delivered, and only then fires.
 */

#include <aql/hsa.h>

#include "aql_compat.h"
#include "aql_device.h"
#include "aql_signal.h"
#include "aql_trace.h"
#include "aql_vm.h"

/* The interrupt carries 24 bits of the id. */
#define AQL_MAX_SIGNAL_ID	(BIT(24) - 1)
#define AQL_SIGNAL_IDS		XA_LIMIT(1, AQL_MAX_SIGNAL_ID)

/* A shader can interrupt without end, so the handler leaves more watches than this to work. */
#define AQL_HANDLER_WATCHES	8
#define AQL_SIGNAL_CROWDED	XA_MARK_1

struct aql_signal {
	struct list_head watches;
	u64 wakes;
	u32 watch_count;
	/* Either may be null. The client can write to both at any time. */
	struct aql_amd_signal *shared;
	u64 *mailbox;
	/* Keep those two in place; empty for a mailbox inside @shared. */
	struct aql_span shared_span, mailbox_span;
};

static void aql_signal_count_watch(struct aql_signal *signal, int change)
{
	signal->watch_count += change;
	if (signal->shared)
		WRITE_ONCE(signal->shared->waiters, signal->watch_count);
}

/* Under the signal lock. Does nothing to a watch that has ended. */
void aql_watch_detach(struct aql_watch *watch)
{
	if (!watch->signal)
		return;

	list_del_init(&watch->link);
	list_del_init(&watch->source_link);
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

static int aql_watch_evaluate(struct aql_signals *signals, struct aql_watch *watch,
			      const struct aql_signal *signal)
{
	/* Acquire: whoever is woken sees what was released with the value. */
	s64 value = signal->shared ? smp_load_acquire(&signal->shared->value) : 0;
	bool met = aql_condition_met(watch->condition, watch->value, value, signal->wakes);
	bool failed = watch->source && watch->source->failed;
	int err;

	watch->wakes = signal->wakes;
	if (!met && !failed)
		return aql_vm_error(signals->vm) ?: AQL_WATCH_PENDING;

	/* A kernel that has faulted completes too. This must come after the value is read. */
	err = aql_vm_check_faults(signals->vm);
	if (err)
		return err;
	return met ? 0 : -EPIPE;
}

static void aql_watch_fire(struct aql_signals *signals, struct aql_watch *watch, int result)
{
	if (!watch->persistent || result == -EIDRM || (watch->source && watch->source->gone))
		aql_watch_detach(watch);
	else if (watch->condition == DRM_AQL_CONDITION_CHANGED)
		watch->value = watch->wakes;

	trace_aql_wake(aql_vm_pasid(signals->vm), watch->signal_id, result);
	watch->fire(watch, result);
}

/* A persistent watch has reported a met condition already, unless its signal was @woken. */
static void aql_watch_test(struct aql_signals *signals, struct aql_watch *watch, bool woken)
{
	int result = aql_watch_evaluate(signals, watch, watch->signal);

	lockdep_assert_held(aql_signals_lock(signals));

	if (result == AQL_WATCH_PENDING)
		return;
	if (result || woken || !watch->persistent || (watch->source && watch->source->gone))
		aql_watch_fire(signals, watch, result);
}

/* Under the signal lock: looks at the value once more, in case no wake came with it. */
void aql_watch_retest(struct aql_signals *signals, struct aql_watch *watch)
{
	if (watch->signal)
		aql_watch_test(signals, watch, false);
}

static struct aql_source *aql_source_find(struct aql_signals *signals, u32 id)
{
	/* Never linked to: a watch that depends on it ends at its first test. */
	static struct aql_source destroyed = { .failed = true, .gone = true };

	if (!id)
		return NULL;
	if (id > signals->last_source)
		return ERR_PTR(-ENOENT);
	return xa_load(&signals->sources, id) ?: &destroyed;
}

/* Under the signal lock. The first five fields of @watch are set. It may fire at once. */
int aql_watch_attach(struct aql_signals *signals, struct aql_watch *watch, u32 source_id)
{
	struct aql_signal *signal = xa_load(&signals->ids, watch->signal_id);
	struct aql_source *source = aql_source_find(signals, source_id);

	lockdep_assert_held(aql_signals_lock(signals));

	if (watch->condition > DRM_AQL_CONDITION_CHANGED)
		return -EINVAL;
	if (!signal || IS_ERR(source))
		return -ENOENT;
	if (!signal->shared && watch->condition != DRM_AQL_CONDITION_CHANGED)
		return -EINVAL;
	if (signal->watch_count >= AQL_MAX_SIGNAL_WATCHES)
		return -EMLINK;

	watch->signal = signal;
	watch->source = source;
	list_add_tail(&watch->link, &signal->watches);
	INIT_LIST_HEAD(&watch->source_link);
	if (source && !source->gone)
		list_add_tail(&watch->source_link, &source->watches);
	aql_signal_count_watch(signal, 1);

	/* Pairs with the fence between a CPU's store to the value and its load of waiters. */
	smp_mb();
	aql_watch_test(signals, watch, true);
	return 0;
}

static void aql_signal_test(struct aql_signals *signals, struct aql_signal *signal, bool woken)
{
	struct aql_watch *watch, *next;

	signal->wakes += woken;
	list_for_each_entry_safe(watch, next, &signal->watches, link)
		aql_watch_test(signals, watch, woken);
}

/*
 * Empties the signal's mailbox, and returns whether the GPU had written to it. Once the file is
 * lost, mailboxes are left full: that marks the completions which may have followed the fault.
 */
static bool aql_signal_take_mail(struct aql_signals *signals, struct aql_signal *signal)
{
	u64 mail;

	if (!signal->mailbox || !READ_ONCE(*signal->mailbox))
		return false;

	/* Fully ordered, so the value that came with this mail is seen next. */
	mail = xchg(signal->mailbox, 0);
	if (!aql_vm_check_faults(signals->vm))
		return mail;

	WRITE_ONCE(*signal->mailbox, mail);
	return false;
}

/* The GPU has named @id. Returns false unless that signal exists and had mail. */
bool aql_signal_interrupt(struct aql_signals *signals, u32 id)
{
	struct aql_signal *signal;
	bool mail;

	guard(spinlock_irqsave)(aql_signals_lock(signals));

	signal = xa_load(&signals->ids, id);
	if (!signal) {
		signals->strays++;
		return false;
	}

	mail = aql_signal_take_mail(signals, signal);
	if (signal->watch_count <= AQL_HANDLER_WATCHES) {
		aql_signal_test(signals, signal, true);
	} else if (xa_get_mark(&signals->ids, id, AQL_SIGNAL_CROWDED)) {
		signal->wakes++;
	} else {
		/* The work counts this wake. */
		__xa_set_mark(&signals->ids, id, AQL_SIGNAL_CROWDED);
		queue_work(signals->vm->context.adev->wq, &signals->crowd_work);
	}
	return mail;
}

int aql_signal_notify(struct aql_signals *signals, u32 id)
{
	struct aql_signal *signal;

	guard(spinlock_irqsave)(aql_signals_lock(signals));

	signal = xa_load(&signals->ids, id);
	if (!signal)
		return -ENOENT;

	aql_signal_test(signals, signal, true);
	return 0;
}

bool aql_signal_exists(struct aql_signals *signals, u32 id)
{
	return xa_load(&signals->ids, id);
}

/* Lets interrupts and other tasks in, during a long walk under the signal lock. */
static void aql_signals_relax(struct aql_signals *signals)
{
	xa_unlock_irq(&signals->ids);
	cond_resched();
	xa_lock_irq(&signals->ids);
}

static void aql_signals_crowd_work(struct work_struct *work)
{
	struct aql_signals *signals = container_of(work, struct aql_signals, crowd_work);
	struct aql_signal *signal;
	unsigned long id;

	guard(spinlock_irq)(aql_signals_lock(signals));

	xa_for_each_marked(&signals->ids, id, signal, AQL_SIGNAL_CROWDED) {
		__xa_clear_mark(&signals->ids, id, AQL_SIGNAL_CROWDED);
		aql_signal_test(signals, signal, true);
		aql_signals_relax(signals);
	}
}

/* Tests everything: interrupts were lost, or the file is. */
void aql_signals_rescan(struct aql_signals *signals)
{
	struct aql_signal *signal;
	unsigned long id;

	guard(spinlock_irq)(aql_signals_lock(signals));

	xa_for_each(&signals->ids, id, signal) {
		aql_signal_test(signals, signal, aql_signal_take_mail(signals, signal));
		aql_signals_relax(signals);
	}
}

static void aql_signal_free(struct aql_signal *signal)
{
	aql_span_put(&signal->shared_span);
	aql_span_put(&signal->mailbox_span);
	kfree(signal);
}

static int aql_signal_find_memory(struct aql_vm *vm, struct aql_signal *signal,
				  const struct drm_aql_signal_create *args)
{
	int err;

	if (args->address) {
		err = aql_vm_share(vm, args->address, sizeof(*signal->shared),
				   &signal->shared_span);
		if (err)
			return err;
		signal->shared = aql_span_address(&signal->shared_span, 0);
		signal->mailbox = &signal->shared->mailbox;
	}

	if (args->mailbox_address) {
		err = aql_vm_share(vm, args->mailbox_address, sizeof(*signal->mailbox),
				   &signal->mailbox_span);
		if (err)
			return err;
		signal->mailbox = aql_span_address(&signal->mailbox_span, 0);
	}
	return 0;
}

static int aql_signal_publish(struct aql_signals *signals, struct aql_signal *signal,
			      struct drm_aql_signal_create *args)
{
	u64 mailbox = args->mailbox_address ?:
		      args->address + offsetof(struct aql_amd_signal, mailbox);
	struct aql_amd_signal *shared = signal->shared;
	int err;

	guard(spinlock_irq)(aql_signals_lock(signals));

	if (signals->count >= AQL_MAX_SIGNALS)
		return -ENOSPC;

	/* Counted first, as the allocation may drop the lock. */
	signals->count++;
	if (args->flags & DRM_AQL_SIGNAL_WITH_ID)
		err = __xa_insert(&signals->ids, args->signal_id, signal, GFP_KERNEL);
	else
		err = __xa_alloc_cyclic(&signals->ids, &args->signal_id, signal, AQL_SIGNAL_IDS,
					&signals->next_id, GFP_KERNEL);
	if (err < 0) {
		signals->count--;
		return err == -EBUSY ? -EEXIST : err;
	}

	if (signal->mailbox)
		WRITE_ONCE(*signal->mailbox, 0);
	if (shared) {
		shared->kind = AQL_SIGNAL_KIND_USER;
		shared->event_mailbox_ptr = args->flags & DRM_AQL_SIGNAL_NO_INTERRUPT ? 0 : mailbox;
		shared->event_id = args->signal_id;
		shared->waiters = 0;
	}
	return 0;
}

int aql_signal_create(struct aql_signals *signals, struct drm_aql_signal_create *args)
{
	struct aql_signal *signal;
	int err;

	if (args->flags & ~(DRM_AQL_SIGNAL_NO_INTERRUPT | DRM_AQL_SIGNAL_WITH_ID) ||
	    !IS_ALIGNED(args->address, 64) || !IS_ALIGNED(args->mailbox_address, 8))
		return -EINVAL;
	if (args->flags & DRM_AQL_SIGNAL_WITH_ID &&
	    (!args->signal_id || args->signal_id > AQL_MAX_SIGNAL_ID))
		return -EINVAL;

	signal = kzalloc_obj(*signal, GFP_KERNEL_ACCOUNT);
	if (!signal)
		return -ENOMEM;
	INIT_LIST_HEAD(&signal->watches);

	err = aql_signal_find_memory(signals->vm, signal, args) ?:
	      aql_signal_publish(signals, signal, args);
	if (err)
		aql_signal_free(signal);
	return err;
}

int aql_signal_destroy(struct aql_signals *signals, u32 id)
{
	struct aql_watch *watch, *next;
	struct aql_signal *signal;

	scoped_guard(spinlock_irq, aql_signals_lock(signals)) {
		signal = __xa_erase(&signals->ids, id);
		if (!signal)
			return -ENOENT;

		signals->count--;
		list_for_each_entry_safe(watch, next, &signal->watches, link)
			aql_watch_fire(signals, watch, -EIDRM);
	}

	aql_signal_free(signal);
	return 0;
}

void aql_signals_init(struct aql_signals *signals, struct aql_vm *vm)
{
	static struct lock_class_key ids_key;

	signals->vm = vm;
	INIT_WORK(&signals->crowd_work, aql_signals_crowd_work);
	xa_init_flags(&signals->ids, XA_FLAGS_ALLOC1 | XA_FLAGS_LOCK_IRQ | XA_FLAGS_ACCOUNT);
	/* All xarrays of a source file share a class, but only this one meets interrupts. */
	lockdep_set_class(&signals->ids.xa_lock, &ids_key);
	INIT_LIST_HEAD(&signals->spent);
	xa_init_flags(&signals->sources, XA_FLAGS_ACCOUNT);
	mutex_init(&signals->eventfd_lock);
	xa_init_flags(&signals->watches, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	xa_init_flags(&signals->rings, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
}

/* No interrupt reaches the file any more; after this, no watch fires. */
void aql_signals_quiesce(struct aql_signals *signals)
{
	cancel_work_sync(&signals->crowd_work);
}

/* No watch, queue or interrupt is left. */
void aql_signals_fini(struct aql_signals *signals)
{
	struct aql_signal *signal;
	unsigned long id;

	xa_for_each(&signals->ids, id, signal) {
		aql_signal_free(signal);
		cond_resched();
	}
	xa_destroy(&signals->ids);
	xa_destroy(&signals->sources);
}

static void aql_source_work(struct work_struct *work)
{
	struct aql_source *source = container_of(work, struct aql_source, work);
	struct aql_signals *signals = source->signals;
	struct aql_watch *watch;
	LIST_HEAD(untested);

	guard(spinlock_irq)(aql_signals_lock(signals));

	list_splice_init(&source->watches, &untested);
	while ((watch = list_first_entry_or_null(&untested, struct aql_watch, source_link))) {
		list_move_tail(&watch->source_link, &source->watches);
		aql_watch_test(signals, watch, false);
		aql_signals_relax(signals);
	}
}

int aql_source_add(struct aql_signals *signals, struct aql_source *source, u32 id)
{
	int err;

	source->signals = signals;
	INIT_WORK(&source->work, aql_source_work);
	INIT_LIST_HEAD(&source->watches);
	err = xa_insert(&signals->sources, id, source, GFP_KERNEL);
	if (err)
		return err;

	guard(spinlock_irq)(aql_signals_lock(signals));
	signals->last_source = max(signals->last_source, id);
	return 0;
}

void aql_source_set_failed(struct aql_source *source, bool failed)
{
	struct aql_signals *signals = source->signals;

	guard(spinlock_irq)(aql_signals_lock(signals));

	if (failed && !source->failed)
		queue_work(signals->vm->context.adev->wq, &source->work);
	source->failed = failed;
}

/* Ends every watch that depends on @source. */
void aql_source_remove(struct aql_source *source, u32 id)
{
	xa_erase(&source->signals->sources, id);
	cancel_work_sync(&source->work);

	scoped_guard(spinlock_irq, aql_signals_lock(source->signals)) {
		source->failed = true;
		source->gone = true;
	}
	aql_source_work(&source->work);
}
