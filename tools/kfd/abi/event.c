// SPDX-License-Identifier: MIT
#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

#include "event.h"
#include "loss.h"
#include "process.h"
#include "wake.h"

#define NSEC_PER_MSEC		1000000ULL
#define TIMEOUT_INFINITE	UINT32_MAX
#define SHORT_WAIT_ITEMS	16
/* A lost file fails every wait at once, so waits then poll at this interval. */
#define LOST_POLL_US		5000

struct event {
	/* 0 while the slot is free. */
	uint32_t id;
	uint32_t type;
	bool auto_reset;
	/* Whether @exception is valid, and the GPU whose loss it describes, if there is one. */
	bool raised;
	const struct gpu *lost_gpu;
	/* The wake count when the event was last reset. It is set while the two differ. */
	uint64_t reset_count;
	struct kfd_hsa_memory_exception_data exception;
	struct event *next_free;
};

static int compare(const void *left, const void *right)
{
	const struct event *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static struct event *find(uint32_t id)
{
	void **node = tfind(&(struct event){ .id = id }, &process.events.by_id, compare);

	return node ? *node : NULL;
}

static struct event *take_slot(void)
{
	struct event *event = process.events.free_slots;

	if (event)
		process.events.free_slots = event->next_free;
	else if (process.events.slots_used < KFD_SIGNAL_EVENT_LIMIT)
		event = &process.events.slots[process.events.slots_used++];
	return event;
}

static void return_slot(struct event *event)
{
	*event = (struct event){ .next_free = process.events.free_slots };
	process.events.free_slots = event;
}

static int create_locked(struct kfd_ioctl_create_event_args *args)
{
	struct event *event;
	uint32_t slot;
	int err;

	/* The first call gives the handle of the page of mailboxes, which is also its address. */
	if (!process.events.mailboxes)
		process.events.mailboxes = args->event_page_offset;
	if (!process.events.mailboxes)
		return -EINVAL;
	if (!process.events.slots)
		process.events.slots = calloc(KFD_SIGNAL_EVENT_LIMIT, sizeof(*event));
	if (!process.events.slots)
		return -ENOMEM;
	event = take_slot();
	if (!event)
		return -ENOSPC;

	*event = (struct event){ .type = args->event_type, .auto_reset = args->auto_reset };
	slot = event - process.events.slots;
	err = wake_create(process.events.mailboxes + slot * sizeof(uint64_t), &event->id);
	if (!err && !tsearch(event, &process.events.by_id, compare)) {
		wake_destroy(event->id);
		err = -ENOMEM;
	}
	if (err) {
		return_slot(event);
		return err;
	}

	args->event_id = event->id;
	args->event_trigger_data = event->id;
	args->event_slot_index = slot;
	args->event_page_offset = process.events.mailboxes;
	return 0;
}

int event_create(void *arg)
{
	struct kfd_ioctl_create_event_args *args = arg;
	int err;

	pthread_mutex_lock(&process.events.lock);
	err = create_locked(args);
	pthread_mutex_unlock(&process.events.lock);
	return err;
}

int event_destroy(void *arg)
{
	struct kfd_ioctl_destroy_event_args *args = arg;
	struct event *event;

	pthread_mutex_lock(&process.events.lock);
	event = find(args->event_id);
	if (event) {
		wake_destroy(event->id);
		tdelete(event, &process.events.by_id, compare);
		return_slot(event);
	}
	pthread_mutex_unlock(&process.events.lock);
	return event ? 0 : -EINVAL;
}

int event_set(void *arg)
{
	struct kfd_ioctl_set_event_args *args = arg;

	return wake_notify(args->event_id);
}

static int wait_items(struct drm_aql_wait_item *items, uint32_t count, bool all, int64_t deadline)
{
	int met = aql_raw_wait(process.gpus[0].device, items, count, all ? DRM_AQL_WAIT_ALL : 0,
			       deadline);

	return met < 0 ? met : 0;
}

int event_reset(void *arg)
{
	struct kfd_ioctl_reset_event_args *args = arg;
	struct drm_aql_wait_item item = {
		.signal_id = args->event_id, .condition = DRM_AQL_CONDITION_CHANGED,
	};
	struct event *event;
	int err;

	pthread_mutex_lock(&process.events.lock);
	event = find(args->event_id);
	err = event ? wait_items(&item, 1, false, 0) : -EINVAL;
	if (!err) {
		event->reset_count = item.wake_count;
		event->raised = false;
		event->lost_gpu = NULL;
	}
	pthread_mutex_unlock(&process.events.lock);
	return err == -ETIME ? 0 : err;
}

void event_wake_all(void)
{
	pthread_mutex_lock(&process.events.lock);
	for (unsigned int slot = 0; slot < process.events.slots_used; slot++) {
		struct event *event = &process.events.slots[slot];

		if (event->id && event->type == KFD_IOC_EVENT_SIGNAL)
			wake_notify(event->id);
	}
	pthread_mutex_unlock(&process.events.lock);
}

void event_raise(const struct gpu *lost_gpu, uint32_t type, const struct kfd_event_data *exception)
{
	bool heard = false;

	pthread_mutex_lock(&process.events.lock);
	for (unsigned int slot = 0; slot < process.events.slots_used; slot++) {
		struct event *event = &process.events.slots[slot];

		if (!event->id || event->type != type)
			continue;
		/* This member is the largest of the union, so it carries either kind. */
		event->exception = exception->memory_exception_data;
		event->raised = true;
		event->lost_gpu = lost_gpu ?: event->lost_gpu;
		wake_notify(event->id);
		heard = true;
	}
	pthread_mutex_unlock(&process.events.lock);
	if (!heard && lost_gpu)
		loss_note_unheard(lost_gpu);
}

/*
 * ROCr rounds its time down to milliseconds, and spins for what is left after the wait. HIP 7 waits
 * 4 ms at a time, so that would take a quarter of a CPU. amdkfd adds a jiffy, and this adds 1 ms.
 */
static int64_t deadline_after(uint32_t timeout_ms)
{
	if (timeout_ms == TIMEOUT_INFINITE)
		return AQL_FOREVER;
	return timeout_ms ? aql_deadline((timeout_ms + 1ULL) * NSEC_PER_MSEC) : 0;
}

/* The age that the waiter has last seen, or 0 if it does not use ages. */
static uint64_t known_age(const struct event *event, const struct kfd_event_data *data)
{
	return event->type == KFD_IOC_EVENT_SIGNAL ? data->signal_event_data.last_event_age : 0;
}

/*
 * The one wake count at which the waiter sleeps. As under amdkfd, it sleeps only if the event is
 * not set and its age is the known one. If those need different counts, this gives one that never
 * occurs.
 */
static int64_t count_to_sleep_on(const struct event *event, const struct kfd_event_data *data)
{
	uint64_t age = known_age(event, data);

	return !age || age - 1 == event->reset_count ? (int64_t)event->reset_count : -1;
}

/* Translates KFD's list of events into the driver's. */
static int prepare_wait(const struct kfd_event_data *data, struct drm_aql_wait_item *items,
			uint32_t count)
{
	uint32_t i;

	pthread_mutex_lock(&process.events.lock);
	for (i = 0; i < count; i++) {
		const struct event *event = find(data[i].event_id);

		if (!event)
			break;
		items[i] = (struct drm_aql_wait_item){
			.signal_id = event->id,
			.condition = DRM_AQL_CONDITION_CHANGED,
			.value = count_to_sleep_on(event, &data[i]),
			.result = -ETIME,
		};
	}
	pthread_mutex_unlock(&process.events.lock);
	return i < count ? -EINVAL : 0;
}

/* Gives the waiter the ages and exceptions of the events that ended its wait, and resets them. */
static void finish_wait(struct kfd_event_data *data, const struct drm_aql_wait_item *items,
			uint32_t count)
{
	pthread_mutex_lock(&process.events.lock);
	for (uint32_t i = 0; i < count; i++) {
		struct event *event = find(data[i].event_id);

		if (event && event->raised)
			data[i].memory_exception_data = event->exception;
		if (event && event->lost_gpu)
			loss_note_taken(event->lost_gpu);
		if (!event || items[i].result)
			continue;
		if (known_age(event, &data[i]))
			data[i].signal_event_data.last_event_age = items[i].wake_count + 1;
		if (event->auto_reset && items[i].wake_count > event->reset_count)
			event->reset_count = items[i].wake_count;
	}
	pthread_mutex_unlock(&process.events.lock);
}

/*
 * Tests a wait after the driver has failed it with @loss, because the first GPU is lost. Only
 * exceptions can end it now. Returns 0 if they have, -ETIME if they still may, and else @loss.
 */
static int test_exceptions(const struct kfd_ioctl_wait_events_args *args, int loss)
{
	const struct kfd_event_data *data = to_pointer(args->events_ptr);
	bool only_exceptions = true;
	uint32_t raised = 0;

	pthread_mutex_lock(&process.events.lock);
	for (uint32_t i = 0; i < args->num_events; i++) {
		const struct event *event = find(data[i].event_id);

		if (!event || event->type == KFD_IOC_EVENT_SIGNAL)
			only_exceptions = false;
		else if (event->raised)
			raised++;
	}
	pthread_mutex_unlock(&process.events.lock);

	if (raised >= (args->wait_for_all ? args->num_events : 1))
		return 0;
	return only_exceptions ? -ETIME : loss;
}

static int wait_for_exceptions(const struct kfd_ioctl_wait_events_args *args, int64_t deadline,
			       int loss)
{
	int err;

	/* Sleep before failing, too: ROCr repeats a failed wait at once. */
	do {
		if (args->timeout)
			usleep(LOST_POLL_US);
		err = test_exceptions(args, loss);
	} while (err == -ETIME && aql_deadline(0) < deadline);
	return err;
}

static int wait_for(struct kfd_ioctl_wait_events_args *args, struct drm_aql_wait_item *items)
{
	struct kfd_event_data *data = to_pointer(args->events_ptr);
	const int64_t deadline = deadline_after(args->timeout);
	int err = prepare_wait(data, items, args->num_events);

	if (err)
		return err;
	err = wait_items(items, args->num_events, args->wait_for_all, deadline);
	if (err == -EIO || err == -ENODEV)
		err = wait_for_exceptions(args, deadline, err);
	if (!err)
		finish_wait(data, items, args->num_events);
	return err;
}

int event_wait(void *arg)
{
	struct kfd_ioctl_wait_events_args *args = arg;
	struct drm_aql_wait_item few[SHORT_WAIT_ITEMS], *many = NULL;
	int err;

	loss_note_handled();
	args->wait_result = KFD_IOC_WAIT_RESULT_FAIL;
	if (args->num_events > process.gpus[0].limits.max_wait_items)
		return -E2BIG;
	if (args->num_events > SHORT_WAIT_ITEMS) {
		many = malloc(args->num_events * sizeof(*many));
		if (!many)
			return -ENOMEM;
	}
	err = wait_for(args, many ?: few);
	free(many);

	if (err && err != -ETIME)
		return err;
	args->wait_result = err ? KFD_IOC_WAIT_RESULT_TIMEOUT : KFD_IOC_WAIT_RESULT_COMPLETE;
	return 0;
}
