/* SPDX-License-Identifier: GPL-2.0-only */
/* A client in the middle of its work, for tests to pull the device from under. */
#ifndef SELFTESTS_CLIENTS_H
#define SELFTESTS_CLIENTS_H

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>

#include "disruptive.h"

#define PATTERN		0x5eed0000
#define PATTERN_WORDS	64
#define LONGEST_TEST	(SEC * 3600 * 48)

struct client {
	struct gpu *gpu;
	struct queue *checked, *direct;
	/* Holds PATTERN. */
	struct buffer vram;
	/* Nothing completes it but client_finish(). A thread waits for it, and so does a watch. */
	struct aql_amd_signal *pending;
	struct event_ring events;
	int eventfd;
	pthread_t waiter;
	pid_t waiter_id;
	int wait_result;
};

static inline void *client_wait(void *argument)
{
	struct client *client = argument;

	poke(client->waiter_id, gettid());
	client->wait_result = wait_condition(client->gpu, client->pending->event_id,
					     DRM_AQL_CONDITION_EQ, 0, LONGEST_TEST);
	return NULL;
}

/* Returns once the waiter sleeps. */
static inline struct client *client_start(const char *pci)
{
	struct client *client = calloc(1, sizeof(*client));
	struct gpu *gpu = device_open(pci);

	require(client && gpu);
	client->gpu = gpu;
	client->checked = queue_new(gpu, DRM_AQL_QUEUE_CHECKED);
	client->direct = queue_new(gpu, DRM_AQL_QUEUE_DIRECT);
	client->vram = buffer_vram(gpu, PAGE);
	require_eq(0, queue_run(client->direct, dispatch(gpu, "fill", client->vram.cpu, PATTERN)));
	require(is_filled(client->vram.cpu, PATTERN_WORDS, PATTERN));

	client->pending = signal_new(gpu, 1);
	client->events = event_ring_new(gpu, 4);
	client->eventfd = eventfd_new();
	watch(gpu, client->pending, client->eventfd, .event_ring = client->events.id);
	require_eq(0, pthread_create(&client->waiter, NULL, client_wait, client));
	require(eventually(peek(client->pending->waiters) == 2 &&
			   sleeps_in(peek(client->waiter_id), SYS_ioctl)));
	return client;
}

/* Both the waiter and the watch must have ended with @result. */
static inline void client_expect_woken(struct client *client, int result)
{
	struct drm_aql_event event;

	require_eq(1, eventfd_take(client->eventfd, PATIENCE));
	require(event_ring_take(&client->events, &event));
	require_eq(result, event.result);
	require_eq(0, pthread_join(client->waiter, NULL));
	require_eq(result, client->wait_result);
}

static inline void client_close(struct client *client)
{
	close(client->eventfd);
	gpu_close(client->gpu);
	free(client);
}

/* The client must have noticed nothing. Closes it. */
static inline void client_finish(struct client *client)
{
	require_eq(DRM_AQL_VM_OK, gpu_status(client->gpu).state);
	require(is_filled(client->vram.cpu, PATTERN_WORDS, PATTERN));
	require(queue_works(client->checked));
	require_eq(0, eventfd_take(client->eventfd, 0));
	require_eq(0, queue_ring(client->direct,
				 queue_push(client->direct,
					    with_signal(barrier_on(NULL), client->pending))));
	client_expect_woken(client, 0);
	client_close(client);
}

/* The client must have been woken with @error, and its mappings must do no harm. Closes it. */
static inline void client_mourn(struct client *client, int error)
{
	uint32_t *words = client->vram.cpu;
	uint64_t index;

	client_expect_woken(client, error);
	require_eq(1, peek(client->pending->value));
	require(is_zero(words, PAGE));
	poke(words[0], 1);

	index = queue_push(client->direct, with_signal(barrier_on(NULL), client->pending));
	queue_ring(client->direct, index);
	__atomic_store_n(client->checked->doorbell, 0, __ATOMIC_RELEASE);
	sleep_ns(A_MOMENT);
	require_eq(1, peek(client->pending->value));

	require_eq(error, queue_ring(client->checked, 0));
	require_eq(error, gpu_call(client->gpu, GEM_CREATE, gem_create, .size = PAGE,
				   .placement = DRM_AQL_PLACEMENT_VRAM));
	client_close(client);
}

#endif
