// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "signals.h"

static uint32_t create(const struct gpu *gpu, const struct aql_amd_signal *signal, uint32_t flags)
{
	struct drm_aql_signal_create args = { .address = address_of(signal), .flags = flags };

	require_eq(0, gpu_ioctl(gpu, DRM_IOCTL_AQL_SIGNAL_CREATE, &args));
	return args.signal_id;
}

struct aql_amd_signal *signal_new_flags(struct gpu *gpu, int64_t value, uint32_t flags)
{
	struct aql_amd_signal *signal = gpu_alloc(gpu, sizeof(*signal));
	uint32_t id;

	signal->value = value;
	id = create(gpu, signal, flags);
	require_eq(id, signal->event_id);
	return signal;
}

struct aql_amd_signal *signal_new(struct gpu *gpu, int64_t value)
{
	return signal_new_flags(gpu, value, 0);
}

uint32_t signal_new_bare(const struct gpu *gpu)
{
	return create(gpu, NULL, 0);
}

int signal_destroy(const struct gpu *gpu, uint32_t id)
{
	return gpu_call(gpu, SIGNAL_DESTROY, destroy, .id = id);
}

int signal_notify(const struct gpu *gpu, uint32_t id)
{
	return gpu_call(gpu, SIGNAL_NOTIFY, signal_notify, .signal_id = id);
}

void signal_store(const struct gpu *gpu, struct aql_amd_signal *signal, int64_t value)
{
	poke(signal->value, value);
	/* Pairs with the kernel's fence between counting a waiter and reading the value. */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	if (peek(signal->waiters))
		require_eq(0, signal_notify(gpu, signal->event_id));
}

int wait_items(const struct gpu *gpu, struct drm_aql_wait_item *items, uint32_t count,
	       uint32_t flags, int64_t timeout)
{
	return gpu_call(gpu, SIGNAL_WAIT, signal_wait, .items = address_of(items), .count = count,
			.stride = sizeof(*items), .deadline_ns = timeout ? now_ns() + timeout : 0,
			.flags = flags);
}

int wait_condition(const struct gpu *gpu, uint32_t id, uint32_t condition, int64_t value,
		   int64_t timeout)
{
	struct drm_aql_wait_item item = { .signal_id = id, .condition = condition, .value = value };

	return wait_items(gpu, &item, 1, 0, timeout);
}

uint64_t signal_wake_count(const struct gpu *gpu, uint32_t id)
{
	struct drm_aql_wait_item item = { id, DRM_AQL_CONDITION_CHANGED, .value = -1 };

	require_eq(0, wait_items(gpu, &item, 1, 0, 0));
	return item.wake_count;
}

int signal_wait(const struct gpu *gpu, const struct aql_amd_signal *signal)
{
	return wait_condition(gpu, signal->event_id, DRM_AQL_CONDITION_EQ, 0, PATIENCE);
}

bool signal_stays_pending(const struct gpu *gpu, const struct aql_amd_signal *signal)
{
	return wait_condition(gpu, signal->event_id, DRM_AQL_CONDITION_EQ, 0, A_MOMENT) == -ETIME &&
	       peek(signal->value);
}

uint32_t watch_new(const struct gpu *gpu, struct drm_aql_signal_arm arm)
{
	require_eq(0, gpu_ioctl(gpu, DRM_IOCTL_AQL_SIGNAL_ARM, &arm));
	return arm.watch_id;
}

int eventfd_new(void)
{
	int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	require(fd >= 0);
	return fd;
}

uint64_t eventfd_take(int fd, int64_t timeout)
{
	struct pollfd readable = { .fd = fd, .events = POLLIN };
	eventfd_t count;

	if (timeout)
		poll(&readable, 1, (int)(timeout / MSEC));
	return eventfd_read(fd, &count) ? 0 : count;
}

bool eventfd_reaches(int fd, uint64_t count)
{
	uint64_t total = 0, step;

	do {
		step = eventfd_take(fd, PATIENCE);
		total += step;
	} while (step && total < count);
	return total == count;
}

int epoll_on(int fd)
{
	int epoll = epoll_create1(EPOLL_CLOEXEC);
	struct epoll_event event = { .events = EPOLLIN, .data.fd = fd };

	require_eq(0, epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event));
	return epoll;
}

struct event_ring event_ring_new(struct gpu *gpu, uint32_t entries)
{
	struct drm_aql_event_ring *counters =
		gpu_alloc(gpu, sizeof(*counters) + entries * sizeof(struct drm_aql_event));
	struct drm_aql_event_ring_create args = { address_of(counters), .entries = entries };

	require_eq(0, gpu_ioctl(gpu, DRM_IOCTL_AQL_EVENT_RING_CREATE, &args));
	return (struct event_ring){ args.ring_id, entries, counters, (void *)(counters + 1) };
}

bool event_ring_take(const struct event_ring *ring, struct drm_aql_event *event)
{
	uint64_t head = ring->counters->head;

	if (head == peek(ring->counters->tail))
		return false;
	*event = ring->events[head % ring->entries];
	poke(ring->counters->head, head + 1);
	return true;
}
