// SPDX-License-Identifier: GPL-2.0-only
/* Watches that report to an eventfd, and the rings that say which of them did. */

#include <linux/eventfd.h>

#include "aql_compat.h"
#include "aql_eventfd.h"
#include "aql_vm.h"

struct aql_event_ring {
	/* The id's and one for each watch; under &aql_signals.eventfd_lock. */
	unsigned int users;
	struct aql_span span;
	u32 entries;
	/* Under the signal lock. The client only gets copies, and cannot confuse us. */
	u64 tail, overflows;
};

struct aql_eventfd_watch {
	/* Once this has ended, its link is in &aql_signals.spent. */
	struct aql_watch base;
	struct aql_signals *signals;
	u32 id;
	struct eventfd_ctx *eventfd;
	u64 cookie;

	struct aql_event_ring *ring;
	/* The ring's tail after our last event, and what that said. Under the signal lock. */
	u64 posted;
	int posted_result;
};

#define aql_ring_counter(ring, name) \
	((u64 *)aql_span_address(&(ring)->span, offsetof(struct drm_aql_event_ring, name)))

static void aql_event_ring_post(struct aql_eventfd_watch *watch, int result)
{
	struct aql_event_ring *ring = watch->ring;
	struct drm_aql_event *event;
	u64 head;

	/*
	 * Either we see that the last event has been read, or its reader sees what has
	 * happened since. Pairs with the fence after the client's store to the head.
	 */
	smp_mb();
	head = READ_ONCE(*aql_ring_counter(ring, head));
	if (head < watch->posted && result == watch->posted_result)
		return;

	if (ring->tail - head >= ring->entries) {
		WRITE_ONCE(*aql_ring_counter(ring, overflows), ++ring->overflows);
		return;
	}

	event = aql_span_address(&ring->span, sizeof(struct drm_aql_event_ring) +
					      (ring->tail & (ring->entries - 1)) * sizeof(*event));
	*event = (struct drm_aql_event){ watch->cookie, watch->base.signal_id, result };
	watch->posted = ++ring->tail;
	watch->posted_result = result;
	/* Pairs with the client's acquiring load of the tail. */
	smp_store_release(aql_ring_counter(ring, tail), ring->tail);
}

static void aql_eventfd_fire(struct aql_watch *base, int result)
{
	struct aql_eventfd_watch *watch = container_of(base, typeof(*watch), base);

	if (watch->ring)
		aql_event_ring_post(watch, result);
	eventfd_signal(watch->eventfd);

	if (!base->signal)
		list_add(&base->link, &watch->signals->spent);
}

static void aql_event_ring_put(struct aql_signals *signals, struct aql_event_ring *ring)
{
	lockdep_assert_held(&signals->eventfd_lock);

	if (ring && !--ring->users) {
		signals->ring_count--;
		aql_span_put(&ring->span);
		kfree(ring);
	}
}

static void aql_eventfd_free(struct aql_signals *signals, struct aql_eventfd_watch *watch)
{
	lockdep_assert_held(&signals->eventfd_lock);

	if (watch->id) {
		xa_erase(&signals->watches, watch->id);
		signals->watch_count--;
	}
	aql_event_ring_put(signals, watch->ring);
	if (!IS_ERR(watch->eventfd))
		eventfd_ctx_put(watch->eventfd);
	kfree(watch);
	cond_resched();
}

/* Each call that makes a watch or a ring comes here first, so spent ones cannot pile up. */
static void aql_eventfd_reap(struct aql_signals *signals)
{
	struct aql_eventfd_watch *watch, *next;
	LIST_HEAD(spent);

	scoped_guard(spinlock_irq, aql_signals_lock(signals))
		list_splice_init(&signals->spent, &spent);

	list_for_each_entry_safe(watch, next, &spent, base.link)
		aql_eventfd_free(signals, watch);
}

static int aql_eventfd_attach(struct aql_signals *signals, struct aql_eventfd_watch *watch,
			      const struct drm_aql_signal_arm *args)
{
	u32 id;
	int err;

	watch->eventfd = eventfd_ctx_fdget(args->eventfd);
	if (IS_ERR(watch->eventfd))
		return -EBADF;

	if (args->event_ring) {
		watch->ring = xa_load(&signals->rings, args->event_ring);
		if (!watch->ring)
			return -ENOENT;
		watch->ring->users++;
	}

	if (signals->watch_count >= AQL_MAX_WATCHES)
		return -ENOSPC;
	err = xa_alloc_cyclic(&signals->watches, &id, watch, xa_limit_32b, &signals->next_watch,
			      GFP_KERNEL);
	if (err < 0)
		return err;
	watch->id = id;
	signals->watch_count++;

	guard(spinlock_irq)(aql_signals_lock(signals));
	return aql_watch_attach(signals, &watch->base, args->queue_id);
}

int aql_eventfd_arm(struct aql_signals *signals, struct drm_aql_signal_arm *args)
{
	struct aql_eventfd_watch *watch;
	int err;

	if (args->flags & ~DRM_AQL_ARM_PERSISTENT || args->pad)
		return -EINVAL;

	watch = kzalloc_obj(*watch, GFP_KERNEL_ACCOUNT);
	if (!watch)
		return -ENOMEM;

	watch->base.condition = args->condition;
	watch->base.value = args->value;
	watch->base.persistent = args->flags & DRM_AQL_ARM_PERSISTENT;
	watch->base.fire = aql_eventfd_fire;
	watch->base.signal_id = args->signal_id;
	watch->signals = signals;
	watch->cookie = args->cookie;

	guard(mutex)(&signals->eventfd_lock);

	aql_eventfd_reap(signals);
	err = aql_eventfd_attach(signals, watch, args);
	if (err)
		aql_eventfd_free(signals, watch);
	else
		args->watch_id = watch->id;
	return err;
}

int aql_eventfd_disarm(struct aql_signals *signals, u32 id)
{
	struct aql_eventfd_watch *watch;

	guard(mutex)(&signals->eventfd_lock);

	watch = xa_load(&signals->watches, id);
	if (!watch)
		return -ENOENT;

	scoped_guard(spinlock_irq, aql_signals_lock(signals)) {
		if (!watch->base.signal)
			return -ENOENT;
		aql_watch_detach(&watch->base);
	}
	aql_eventfd_free(signals, watch);
	return 0;
}

static int aql_event_ring_publish(struct aql_signals *signals, struct aql_event_ring *ring, u32 *id)
{
	int err;

	guard(mutex)(&signals->eventfd_lock);

	aql_eventfd_reap(signals);
	if (signals->ring_count >= AQL_MAX_EVENT_RINGS)
		return -ENOSPC;

	err = xa_alloc_cyclic(&signals->rings, id, ring, xa_limit_32b, &signals->next_ring,
			      GFP_KERNEL);
	if (err < 0)
		return err;

	signals->ring_count++;
	*aql_ring_counter(ring, tail) = 0;
	*aql_ring_counter(ring, overflows) = 0;
	*aql_ring_counter(ring, head) = 0;
	return 0;
}

int aql_event_ring_create(struct aql_signals *signals, struct drm_aql_event_ring_create *args)
{
	u64 bytes = (u64)args->entries * sizeof(struct drm_aql_event);
	struct aql_event_ring *ring;
	int err;

	if (args->flags || args->pad || !IS_ALIGNED(args->address, 64) ||
	    !is_power_of_2(args->entries))
		return -EINVAL;
	if (bytes > AQL_MAX_EVENT_BYTES)
		return -E2BIG;

	ring = kzalloc_obj(*ring, GFP_KERNEL_ACCOUNT);
	if (!ring)
		return -ENOMEM;
	ring->users = 1;
	ring->entries = args->entries;

	err = aql_vm_share(signals->vm, args->address, sizeof(struct drm_aql_event_ring) + bytes,
			   &ring->span) ?:
	      aql_event_ring_publish(signals, ring, &args->ring_id);
	if (err) {
		aql_span_put(&ring->span);
		kfree(ring);
	}
	return err;
}

int aql_event_ring_destroy(struct aql_signals *signals, u32 id)
{
	struct aql_event_ring *ring;

	guard(mutex)(&signals->eventfd_lock);

	aql_eventfd_reap(signals);
	ring = xa_erase(&signals->rings, id);
	aql_event_ring_put(signals, ring);
	return ring ? 0 : -ENOENT;
}

/* Nothing can fire any more, so the signals' lists need not be kept right. */
void aql_eventfd_fini(struct aql_signals *signals)
{
	struct aql_eventfd_watch *watch;
	struct aql_event_ring *ring;
	unsigned long id;

	guard(mutex)(&signals->eventfd_lock);

	xa_for_each(&signals->watches, id, watch)
		aql_eventfd_free(signals, watch);
	xa_for_each(&signals->rings, id, ring)
		aql_event_ring_put(signals, ring);
	xa_destroy(&signals->watches);
	xa_destroy(&signals->rings);
}
