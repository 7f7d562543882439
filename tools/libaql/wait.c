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

static uint32_t queue_of(const struct aql_condition *when)
{
	struct completion completion;

	if (when->queue)
		return aql_queue_id(when->queue);
	completion = libaql_completion_read(when->signal);
	return completion.queue_ids[1] ? 0 : completion.queue_ids[0];
}

/* Fails if the condition asks for a value that a skipped packet keeps the signal above. */
static int check_reachable(const struct aql_condition *when)
{
	int64_t lowest = libaql_completion_read(when->signal).skipped;

	if (lowest && ((when->condition == DRM_AQL_CONDITION_EQ && when->value < lowest) ||
		       (when->condition == DRM_AQL_CONDITION_LT && when->value <= lowest)))
		return libaql_fail(-ECANCELED, "a packet that was to complete signal %u was skipped",
				   when->signal->id);
	return 0;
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

/* Asks the driver even if the value is right already, since a kernel that faulted lowers it too. */
static int wait_for(const struct aql_condition *conditions, uint32_t count, uint32_t flags,
		    int64_t deadline)
{
	struct drm_aql_wait_item on_stack[ITEMS_ON_STACK], *items = on_stack;
	const struct aql_condition *unreachable = NULL;
	uint32_t limit;
	int result;

	if (!count)
		return libaql_fail(-EINVAL, "a wait needs at least 1 condition");
	result = libaql_check_process(conditions[0].signal->device);
	if (result)
		return result;
	limit = conditions[0].signal->device->limits.max_wait_items;
	if (count > limit)
		return libaql_fail(-E2BIG, "a wait takes at most %u conditions, not %u", limit,
				   count);
	for (uint32_t i = 0; i < count; i++) {
		if (conditions[i].signal->device != conditions[0].signal->device)
			return libaql_fail(-EXDEV, "conditions 0 and %u are on different devices",
					   i);
		if (!unreachable && check_reachable(&conditions[i]))
			unreachable = &conditions[i];
	}

	if (count > ITEMS_ON_STACK)
		items = malloc(count * sizeof(*items));
	if (!items)
		return libaql_no_memory();
	result = sleep_on(conditions, items, count, flags, unreachable ? 0 : deadline);
	if (items != on_stack)
		free(items);
	if (unreachable && result == -ETIME)
		return check_reachable(unreachable) ?: result;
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
	struct aql_condition done = { signal, DRM_AQL_CONDITION_EQ, 0, queue };

	return wait_for(&done, 1, 0, deadline);
}

int aql_signal_times(struct aql_signal *signal, uint64_t *start, uint64_t *end)
{
	struct aql_condition ended = { .signal = signal };
	int error = libaql_check_process(signal->device);
	struct completion completion;

	if (error)
		return error;
	completion = libaql_completion_read(signal);
	if (completion.packets != 1)
		return libaql_fail(-EINVAL, "signal %u is the completion of %llu packets, but has "
				   "room for the times of 1", signal->id,
				   (unsigned long long)completion.packets);
	ended.value = completion.settled;
	error = wait_for(&ended, 1, 0, 0);
	if (error)
		return error;
	if (!signal->amd->end_ts)
		return libaql_fail(-ENODATA, "signal %u has no times: its queue is not profiling",
				   signal->id);
	*start = signal->amd->start_ts;
	*end = signal->amd->end_ts;
	return 0;
}

int aql_signal_wake_count(struct aql_signal *signal, uint64_t *count)
{
	/* No signal is woken 2^64 - 1 times, so this is met at once. */
	struct aql_condition always = { signal, DRM_AQL_CONDITION_CHANGED, -1, NULL };
	struct drm_aql_wait_item item = {};
	int error = libaql_check_process(signal->device) ?: sleep_on(&always, &item, 1, 0, 0);

	*count = item.wake_count;
	return error;
}

static int arm_watch(const struct aql_watch *watch, uint32_t *id)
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

int aql_watch_arm(const struct aql_watch *watch, uint32_t *id, size_t struct_size)
{
	struct aql_watch whole;
	int error = libaql_read_sized(&whole, sizeof(whole), watch, struct_size, "aql_watch");

	if (error)
		return error;
	if (!whole.when.signal)
		return libaql_fail(-EINVAL, "the watch has no signal");
	return libaql_check_process(whole.when.signal->device) ?: check_reachable(&whole.when) ?:
	       arm_watch(&whole, id);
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
	if (!ring || libaql_is_inherited(ring->device))
		return;
	pthread_mutex_lock(&ring->device->lock);
	LIST_REMOVE(ring, link);
	pthread_mutex_unlock(&ring->device->lock);
	libaql_destroy(ring->device, DRM_IOCTL_AQL_EVENT_RING_DESTROY, ring->id);
	aql_free(ring->device, ring->shared);
	free(ring);
}

void libaql_event_rings_release(struct aql_device *device)
{
	struct aql_event_ring *ring, *next;

	for (ring = LIST_FIRST(&device->event_rings); ring; ring = next) {
		next = LIST_NEXT(ring, link);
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
	int error = libaql_check_process(ring->device);
	uint32_t count = 0;

	if (error)
		return error;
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
