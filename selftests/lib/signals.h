/* SPDX-License-Identifier: GPL-2.0-only */
/* HSA signals, waits and watches. A signal's id is its event_id. */
#ifndef SELFTESTS_SIGNALS_H
#define SELFTESTS_SIGNALS_H

#include "gpu.h"

struct event_ring {
	uint32_t id;
	uint32_t entries;
	struct drm_aql_event_ring *counters;
	struct drm_aql_event *events;
};

struct aql_amd_signal *signal_new(struct gpu *gpu, int64_t value);
struct aql_amd_signal *signal_new_flags(struct gpu *gpu, int64_t value, uint32_t flags);
/* A signal with a wake count only. */
uint32_t signal_new_bare(const struct gpu *gpu);
int signal_destroy(const struct gpu *gpu, uint32_t id);
int signal_notify(const struct gpu *gpu, uint32_t id);
/* A host store: enters the kernel only if the signal has waiters. */
void signal_store(const struct gpu *gpu, struct aql_amd_signal *signal, int64_t value);
uint64_t signal_wake_count(const struct gpu *gpu, uint32_t id);

/* @timeout is relative, in nanoseconds; 0 only tests. */
int wait_items(const struct gpu *gpu, struct drm_aql_wait_item *items, uint32_t count,
	       uint32_t flags, int64_t timeout);
int wait_condition(const struct gpu *gpu, uint32_t id, uint32_t condition, int64_t value,
		   int64_t timeout);
/* Waits patiently for the value 0. */
int signal_wait(const struct gpu *gpu, const struct aql_amd_signal *signal);
/* Whether the value is still not 0 after A_MOMENT. */
bool signal_stays_pending(const struct gpu *gpu, const struct aql_amd_signal *signal);

/* Returns the watch's id. Fields that are left out mean: one-shot, for the value 0. */
uint32_t watch_new(const struct gpu *gpu, struct drm_aql_signal_arm arm);
#define watch(gpu, signal, fd, ...)							\
	watch_new(gpu, (struct drm_aql_signal_arm){ .signal_id = (signal)->event_id,	\
						    .eventfd = (fd), __VA_ARGS__ })

int eventfd_new(void);
/* Waits up to @timeout for the counter to be set, then returns and clears it. */
uint64_t eventfd_take(int fd, int64_t timeout);
/* Whether exactly @count is added to the counter, in any number of steps. */
bool eventfd_reaches(int fd, uint64_t count);
/* An epoll instance that waits for @fd to be readable. */
int epoll_on(int fd);

struct event_ring event_ring_new(struct gpu *gpu, uint32_t entries);
/* Takes the oldest unread event, if there is one. */
bool event_ring_take(const struct event_ring *ring, struct drm_aql_event *event);

#endif
