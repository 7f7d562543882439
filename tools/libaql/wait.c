// SPDX-License-Identifier: MIT
/* Learning that a signal has changed: by sleeping, or by eventfd and event ring. */
#include <stdlib.h>
#include <time.h>

#include "internal.h"

#define ITEMS_ON_STACK	16

struct aql_event_ring {
	struct aql_device *device;
	LIST_ENTRY(aql_event_ring) link;
	struct drm_aql_event_ring *shared;
	uint64_t overflows_seen;
	uint32_t entries;
	uint32_t id;
};

int64_t aql_deadline(uint64_t timeout_ns)
{
	struct timespec now;
	int64_t deadline;

	clock_gettime(CLOCK_MONOTONIC, &now);
	if (__builtin_add_overflow(now.tv_sec * NS_PER_SECOND + now.tv_nsec, timeout_ns,
				   &deadline))
		return AQL_FOREVER;
	return deadline;
}

/* Only the kernel knows wake counts, and it is left to refuse an unknown condition. */
static bool is_met(const struct aql_condition *when)
{
	int64_t value = aql_signal_load(when->signal);

	switch (when->condition) {
	case DRM_AQL_CONDITION_EQ:
		return value == when->value;
	case DRM_AQL_CONDITION_NE:
		return value != when->value;
	case DRM_AQL_CONDITION_LT:
		return value < when->value;
	case DRM_AQL_CONDITION_GTE:
		return value >= when->value;
	default:
		return false;
	}
}

static uint32_t queue_of(const struct aql_condition *when)
{
	uint32_t noted = __atomic_load_n(&when->signal->queue_id, __ATOMIC_RELAXED);

	if (when->queue)
		return aql_queue_id(when->queue);
	return noted == SIGNAL_MANY_QUEUES ? 0 : noted;
}

/* Returns the index of the first item that was met. */
static int sleep_on(const struct aql_condition *conditions, struct drm_aql_wait_item *items,
		    uint32_t count, uint32_t flags, int64_t deadline)
{
	struct aql_device *device = conditions[0].signal->device;
	struct drm_aql_signal_wait wait = {
		.items = (uintptr_t)items,
		.count = count,
		.stride = sizeof(*items),
		.deadline_ns = deadline,
		.flags = flags,
	};
	uint32_t culprit;
	int error;

	for (uint32_t i = 0; i < count; i++)
		items[i] = (struct drm_aql_wait_item){
			.signal_id = conditions[i].signal->id,
			.condition = conditions[i].condition,
			.value = conditions[i].value,
			.queue_id = queue_of(&conditions[i]),
		};
	error = libaql_ioctl(device, DRM_IOCTL_AQL_SIGNAL_WAIT, &wait);
	if (!error)
		return (int)wait.index;

	culprit = 0;
	while (culprit < count && items[culprit].result != error)
		culprit++;
	if (culprit == count)
		culprit = wait.index < count ? wait.index : 0;
	return libaql_fail_ioctl(device, items[culprit].queue_id, error, "waiting for signal %u",
				 items[culprit].signal_id);
}

static int wait_for(const struct aql_condition *conditions, uint32_t count, uint32_t flags,
		    int64_t deadline)
{
	struct drm_aql_wait_item on_stack[ITEMS_ON_STACK], *items = on_stack;
	uint32_t met = 0, first = 0, limit;
	int result;

	if (!count)
		return libaql_fail(-EINVAL, "a wait needs at least 1 condition");
	limit = conditions[0].signal->device->limits.max_wait_items;
	if (count > limit)
		return libaql_fail(-E2BIG, "a wait takes at most %u conditions, not %u", limit,
				   count);
	for (uint32_t i = 0; i < count; i++) {
		if (conditions[i].signal->device != conditions[0].signal->device)
			return libaql_fail(-EXDEV, "conditions 0 and %u are on different devices",
					   i);
		if (is_met(&conditions[i]) && !met++)
			first = i;
	}
	if (flags & DRM_AQL_WAIT_ALL ? met == count : met > 0)
		return (int)first;

	if (count > ITEMS_ON_STACK)
		items = malloc(count * sizeof(*items));
	if (!items)
		return libaql_no_memory();
	result = sleep_on(conditions, items, count, flags, deadline);
	if (items != on_stack)
		free(items);
	return result;
}

int aql_wait_any(const struct aql_condition *conditions, uint32_t count, int64_t deadline)
{
	return wait_for(conditions, count, 0, deadline);
}

int aql_wait_all(const struct aql_condition *conditions, uint32_t count, int64_t deadline)
{
	int result = wait_for(conditions, count, DRM_AQL_WAIT_ALL, deadline);

	return result < 0 ? result : 0;
}

int aql_signal_wait(struct aql_signal *signal, struct aql_queue *queue, int64_t deadline)
{
	struct aql_condition done = { signal, DRM_AQL_CONDITION_LT, 1, queue };

	return wait_for(&done, 1, 0, deadline);
}

int aql_signal_wake_count(struct aql_signal *signal, uint64_t *count)
{
	/* No signal is woken 2^64 - 1 times, so this is met at once. */
	struct aql_condition always = { signal, DRM_AQL_CONDITION_CHANGED, -1, NULL };
	struct drm_aql_wait_item item;
	int error = sleep_on(&always, &item, 1, 0, 0);

	*count = item.wake_count;
	return error;
}

int aql_watch_arm(const struct aql_watch *watch, uint32_t *id)
{
	struct aql_device *device = watch->when.signal->device;
	struct drm_aql_signal_arm arm = {
		.signal_id = watch->when.signal->id,
		.flags = watch->flags,
		.condition = watch->when.condition,
		.queue_id = queue_of(&watch->when),
		.value = watch->when.value,
		.cookie = watch->cookie,
		.eventfd = watch->eventfd,
		.event_ring = watch->ring ? watch->ring->id : 0,
	};
	int error;

	if (watch->ring && watch->ring->device != device)
		return libaql_fail(-EXDEV,
				   "the signal and the event ring are on different devices");
	error = libaql_ioctl(device, DRM_IOCTL_AQL_SIGNAL_ARM, &arm);
	if (error)
		return libaql_fail_ioctl(device, arm.queue_id, error, "cannot watch signal %u",
					 arm.signal_id);
	if (id)
		*id = arm.watch_id;
	return 0;
}

int aql_watch_disarm(struct aql_device *device, uint32_t id)
{
	struct drm_aql_destroy disarm = { .id = id };
	int error = libaql_ioctl(device, DRM_IOCTL_AQL_SIGNAL_DISARM, &disarm);

	return error ? libaql_fail_ioctl(device, 0, error, "cannot disarm watch %u", id) : 0;
}

int aql_event_ring_create(struct aql_device *device, uint32_t entries,
			  struct aql_event_ring **new_ring)
{
	uint32_t limit = device->limits.max_ring_bytes / sizeof(struct drm_aql_event);
	struct drm_aql_event_ring_create create = { .entries = entries };
	struct aql_event_ring *ring;
	int error;

	if (__builtin_popcount(entries) != 1 || entries > limit)
		return libaql_fail(entries > limit ? -E2BIG : -EINVAL,
				   "an event ring has a power of two of entries up to %u, not %u",
				   limit, entries);
	ring = calloc(1, sizeof(*ring));
	if (!ring)
		return libaql_no_memory();
	error = aql_alloc(device, sizeof(*ring->shared) + entries * sizeof(struct drm_aql_event),
			  AQL_MEMORY_SHARED, (void *)&ring->shared);
	if (error)
		goto free_ring;
	create.address = (uintptr_t)ring->shared;
	error = libaql_ioctl(device, DRM_IOCTL_AQL_EVENT_RING_CREATE, &create);
	if (error) {
		libaql_fail_ioctl(device, 0, error, "cannot create an event ring");
		goto free_memory;
	}

	ring->device = device;
	ring->entries = entries;
	ring->id = create.ring_id;
	pthread_mutex_lock(&device->lock);
	LIST_INSERT_HEAD(&device->event_rings, ring, link);
	pthread_mutex_unlock(&device->lock);
	*new_ring = ring;
	return 0;

free_memory:
	aql_free(device, ring->shared);
free_ring:
	free(ring);
	return error;
}

void aql_event_ring_destroy(struct aql_event_ring *ring)
{
	if (!ring)
		return;
	pthread_mutex_lock(&ring->device->lock);
	LIST_REMOVE(ring, link);
	pthread_mutex_unlock(&ring->device->lock);
	libaql_destroy(ring->device, DRM_IOCTL_AQL_EVENT_RING_DESTROY, ring->id);
	aql_free(ring->device, ring->shared);
	free(ring);
}

void libaql_event_rings_release(struct aql_device *device, bool shared)
{
	struct aql_event_ring *ring, *next;

	for (ring = LIST_FIRST(&device->event_rings); ring; ring = next) {
		next = LIST_NEXT(ring, link);
		if (shared)
			libaql_destroy(device, DRM_IOCTL_AQL_EVENT_RING_DESTROY, ring->id);
		free(ring);
	}
}

int aql_event_ring_read(struct aql_event_ring *ring, struct drm_aql_event *events, uint32_t max)
{
	const struct drm_aql_event *slots = (const struct drm_aql_event *)(ring->shared + 1);
	uint64_t overflows = __atomic_load_n(&ring->shared->overflows, __ATOMIC_RELAXED);
	/* Pairs with the kernel's release of the tail, which follows the event. */
	uint64_t tail = __atomic_load_n(&ring->shared->tail, __ATOMIC_ACQUIRE);
	uint64_t head = ring->shared->head, dropped = overflows - ring->overflows_seen;
	uint32_t count = 0;

	if (dropped) {
		ring->overflows_seen = overflows;
		return libaql_fail(-EOVERFLOW, "the event ring was full and dropped %llu events",
				   (unsigned long long)dropped);
	}
	while (count < max && head != tail)
		events[count++] = slots[head++ & (ring->entries - 1)];

	/*
	 * A persistent watch adds no event while its last one is unread, so the new
	 * head must be visible before the caller looks at the signals.
	 */
	__atomic_store_n(&ring->shared->head, head, __ATOMIC_RELEASE);
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	return (int)count;
}
