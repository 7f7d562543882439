// SPDX-License-Identifier: MIT
#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <time.h>
#include <xf86drm.h>

#include "event.h"
#include "gpu.h"
#include "loss.h"
#include "wake.h"

#define NSEC_PER_MSEC		1000000LL
#define NSEC_PER_SEC		1000000000LL
#define TIMEOUT_INFINITE	UINT32_MAX
#define SHORT_WAIT_ITEMS	16

struct event {
	/* 0 while the slot is free. */
	uint32_t id;
	uint32_t type;
	bool auto_reset;
	/* The GPU whose loss @exception describes, if there is one. */
	const struct gpu *lost_gpu;
	/* The event is set while the wake count differs from this. */
	uint64_t reset_count;
	struct kfd_hsa_memory_exception_data exception;
	struct event *next_free;
};

/* Guards all of these. It is never held across a wait. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* An event's position is that of its mailbox in the runtime's page. */
static struct event *slots;
static unsigned int slots_used;
static struct event *free_slots;
static void *events_by_id;
static uint64_t mailboxes;

static int compare(const void *left, const void *right)
{
	const struct event *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static struct event *find(uint32_t id)
{
	void **node = tfind(&(struct event){ .id = id }, &events_by_id, compare);

	return node ? *node : NULL;
}

static struct event *take_slot(void)
{
	struct event *event = free_slots;

	if (event)
		free_slots = event->next_free;
	else if (slots_used < KFD_SIGNAL_EVENT_LIMIT)
		event = &slots[slots_used++];
	return event;
}

static void return_slot(struct event *event)
{
	*event = (struct event){ .next_free = free_slots };
	free_slots = event;
}

static int create_locked(struct kfd_ioctl_create_event_args *args)
{
	struct event *event;
	int err;

	/* The first call names the page by its handle, which is its address. */
	mailboxes = mailboxes ?: args->event_page_offset;
	if (!mailboxes)
		return -EINVAL;
	slots = slots ?: calloc(KFD_SIGNAL_EVENT_LIMIT, sizeof(*slots));
	if (!slots)
		return -ENOMEM;
	event = take_slot();
	if (!event)
		return -ENOSPC;

	*event = (struct event){ .type = args->event_type, .auto_reset = args->auto_reset };
	err = wake_create(mailboxes + (event - slots) * sizeof(uint64_t), &event->id);
	if (!err && !tsearch(event, &events_by_id, compare)) {
		wake_destroy(event->id);
		err = -ENOMEM;
	}
	if (err) {
		return_slot(event);
		return err;
	}

	args->event_id = event->id;
	args->event_trigger_data = event->id;
	args->event_slot_index = event - slots;
	args->event_page_offset = mailboxes;
	return 0;
}

int event_create(struct kfd_ioctl_create_event_args *args)
{
	int err;

	pthread_mutex_lock(&lock);
	err = create_locked(args);
	pthread_mutex_unlock(&lock);
	return err;
}

int event_destroy(struct kfd_ioctl_destroy_event_args *args)
{
	struct event *event;

	pthread_mutex_lock(&lock);
	event = find(args->event_id);
	if (event) {
		wake_destroy(event->id);
		tdelete(event, &events_by_id, compare);
		return_slot(event);
	}
	pthread_mutex_unlock(&lock);
	return event ? 0 : -EINVAL;
}

int event_set(struct kfd_ioctl_set_event_args *args)
{
	return wake_notify(args->event_id);
}

static int wait_items(struct drm_aql_wait_item *items, uint32_t count, bool all, int64_t deadline)
{
	struct drm_aql_signal_wait wait = {
		.items = (uintptr_t)items,
		.count = count,
		.stride = sizeof(*items),
		.deadline_ns = deadline,
		.flags = all ? DRM_AQL_WAIT_ALL : 0,
	};

	/* Not aql_ioctl(), which would put each timeout into words. */
	return drmIoctl(gpus[0].fd, DRM_IOCTL_AQL_SIGNAL_WAIT, &wait) ? -errno : 0;
}

int event_reset(struct kfd_ioctl_reset_event_args *args)
{
	struct drm_aql_wait_item item = {
		.signal_id = args->event_id, .condition = DRM_AQL_CONDITION_CHANGED,
	};
	struct event *event;
	int err;

	pthread_mutex_lock(&lock);
	event = find(args->event_id);
	err = event ? wait_items(&item, 1, false, 0) : -EINVAL;
	if (!err) {
		event->reset_count = item.wake_count;
		event->lost_gpu = NULL;
	}
	pthread_mutex_unlock(&lock);
	return err == -ETIME ? 0 : err;
}

void event_wake_all(void)
{
	pthread_mutex_lock(&lock);
	for (struct event *event = slots; event < slots + slots_used; event++) {
		if (event->id && event->type == KFD_IOC_EVENT_SIGNAL)
			wake_notify(event->id);
	}
	pthread_mutex_unlock(&lock);
}

void event_raise(const struct gpu *gpu, uint32_t type, const struct kfd_event_data *exception)
{
	bool heard = false;

	pthread_mutex_lock(&lock);
	for (struct event *event = slots; event < slots + slots_used; event++) {
		if (!event->id || event->type != type)
			continue;
		/* This member is the largest of the union, so it carries either kind. */
		event->exception = exception->memory_exception_data;
		event->lost_gpu = gpu;
		wake_notify(event->id);
		heard = true;
	}
	pthread_mutex_unlock(&lock);
	if (!heard)
		loss_note_unheard(gpu);
}

static int64_t deadline_after(uint32_t timeout_ms)
{
	struct timespec now;

	if (!timeout_ms)
		return 0;
	if (timeout_ms == TIMEOUT_INFINITE)
		return INT64_MAX;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec + timeout_ms * NSEC_PER_MSEC;
}

/* The age that a waiter has seen, or 0 if it goes by whether the event is set. */
static uint64_t known_age(const struct event *event, const struct kfd_event_data *data)
{
	return event->type == KFD_IOC_EVENT_SIGNAL ? data->signal_event_data.last_event_age : 0;
}

static int prepare_wait(const struct kfd_event_data *data, struct drm_aql_wait_item *items,
			uint32_t count)
{
	uint32_t i;

	pthread_mutex_lock(&lock);
	for (i = 0; i < count; i++) {
		const struct event *event = find(data[i].event_id);
		uint64_t age;

		if (!event)
			break;
		age = known_age(event, &data[i]);
		items[i] = (struct drm_aql_wait_item){
			.signal_id = event->id,
			.condition = DRM_AQL_CONDITION_CHANGED,
			.value = (int64_t)(age ? age - 1 : event->reset_count),
			.result = -ETIME,
		};
	}
	pthread_mutex_unlock(&lock);
	return i < count ? -EINVAL : 0;
}

/* Hands out ages and exceptions. Returns whether there was an exception. */
static bool finish_wait(struct kfd_event_data *data, const struct drm_aql_wait_item *items,
			uint32_t count)
{
	bool exception = false;

	pthread_mutex_lock(&lock);
	for (uint32_t i = 0; i < count; i++) {
		struct event *event = find(data[i].event_id);

		if (event && event->lost_gpu) {
			loss_note_taken(event->lost_gpu);
			data[i].memory_exception_data = event->exception;
			exception = true;
		}
		if (!event || items[i].result)
			continue;
		if (known_age(event, &data[i]))
			data[i].signal_event_data.last_event_age = items[i].wake_count + 1;
		if (event->auto_reset && items[i].wake_count > event->reset_count)
			event->reset_count = items[i].wake_count;
	}
	pthread_mutex_unlock(&lock);
	return exception;
}

static int wait_for(struct kfd_ioctl_wait_events_args *args, struct drm_aql_wait_item *items)
{
	struct kfd_event_data *data = to_pointer(args->events_ptr);
	int err = prepare_wait(data, items, args->num_events);

	if (err)
		return err;
	err = wait_items(items, args->num_events, args->wait_for_all,
			 deadline_after(args->timeout));

	/* ROCr repeats a failed wait at once, and a lost file fails them all. Do not spin. */
	if (err && err != -ETIME && args->timeout)
		nanosleep(&(struct timespec){ .tv_nsec = 5 * NSEC_PER_MSEC }, NULL);
	if (finish_wait(data, items, args->num_events) && !args->wait_for_all)
		return 0;
	return err;
}

int event_wait(struct kfd_ioctl_wait_events_args *args)
{
	struct drm_aql_wait_item few[SHORT_WAIT_ITEMS], *many = NULL;
	int err;

	loss_note_handled();
	args->wait_result = KFD_IOC_WAIT_RESULT_FAIL;
	if (args->num_events > gpus[0].limits.max_wait_items)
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

void event_forget_all(void)
{
	slots = NULL;
	slots_used = 0;
	free_slots = NULL;
	events_by_id = NULL;
	mailboxes = 0;
	pthread_mutex_init(&lock, NULL);
}
