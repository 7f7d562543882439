// SPDX-License-Identifier: MIT
#include <errno.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "queue.h"
#include "rejection.h"

/* KFD's priorities run from 0 to 15. */
#define KFD_PRIORITY_NORMAL	7

/* Guards the list and its queues. The runtime keeps a listed queue's memory alive. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct queue *queues;
static uint32_t last_kfd_id;

static struct queue **find(uint32_t kfd_id)
{
	struct queue **link = &queues;

	while (*link && (*link)->kfd_id != kfd_id)
		link = &(*link)->next;
	return link;
}

static int update(const struct queue *queue, struct drm_aql_queue_update *change)
{
	int err;

	change->queue_id = queue->id;
	err = aql_ioctl(queue->gpu->device, DRM_IOCTL_AQL_QUEUE_UPDATE, change);

	/* ROCr asserts that these succeed, also on its way to report that the GPU is lost. */
	return err == -EIO || err == -ENODEV || err == -EPIPE ? 0 : err;
}

static int set_priority(const struct queue *queue, uint32_t kfd_priority)
{
	struct drm_aql_queue_update change = { .flags = DRM_AQL_UPDATE_PRIORITY };
	int err;

	if (kfd_priority != KFD_PRIORITY_NORMAL)
		change.priority = kfd_priority < KFD_PRIORITY_NORMAL ? DRM_AQL_PRIORITY_LOW :
								       DRM_AQL_PRIORITY_HIGH;
	err = update(queue, &change);
	if (err != -EACCES)
		return err;

	/* Programs ask for a high priority as a hint, and amdkfd grants it to anyone. */
	change.priority = DRM_AQL_PRIORITY_NORMAL;
	return update(queue, &change);
}

static bool checking(void)
{
	const char *value = getenv("AQL_KFD_CHECK");

	return value && !strcmp(value, "1");
}

int queue_create(struct kfd_ioctl_create_queue_args *args, uint32_t error_signal)
{
	struct gpu *gpu = gpu_by_id(args->gpu_id);
	struct drm_aql_queue_create create = {
		.mode = checking() ? DRM_AQL_QUEUE_CHECKED : DRM_AQL_QUEUE_DIRECT,
		.ring_address = args->ring_base_address,
		.descriptor_address = args->read_pointer_address -
				      offsetof(struct aql_amd_queue, read_dispatch_id),
		.ring_bytes = args->ring_size,
		.error_signal = error_signal,
	};
	struct queue *queue;
	int err;

	/* Refused an SDMA queue, ROCr copies with kernels. */
	if (args->queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL)
		return -EOPNOTSUPP;
	if (!gpu || args->write_pointer_address - create.descriptor_address !=
		    offsetof(struct aql_amd_queue, write_dispatch_id))
		return -EINVAL;
	queue = calloc(1, sizeof(*queue));
	if (!queue)
		return -ENOMEM;

	err = aql_ioctl(gpu->device, DRM_IOCTL_AQL_QUEUE_CREATE, &create);
	if (err) {
		gpu_report(gpu, "cannot create a queue: %s", aql_error());
		free(queue);
		return err;
	}
	queue->gpu = gpu;
	queue->id = create.queue_id;
	queue->descriptor = to_pointer(create.descriptor_address);
	if (args->queue_priority != KFD_PRIORITY_NORMAL)
		set_priority(queue, args->queue_priority);

	pthread_mutex_lock(&lock);
	gpu->doorbell_mmap_offset = create.doorbell_mmap_offset;
	queue->kfd_id = ++last_kfd_id;
	queue->next = queues;
	queues = queue;
	args->queue_id = queue->kfd_id;
	pthread_mutex_unlock(&lock);

	args->doorbell_offset = (uint64_t)gpu->id << QUEUE_DOORBELL_SHIFT | create.doorbell_offset;
	return 0;
}

int queue_destroy(struct kfd_ioctl_destroy_queue_args *args)
{
	struct queue **link, *queue;
	int err;

	pthread_mutex_lock(&lock);
	link = find(args->queue_id);
	queue = *link;
	if (queue)
		*link = queue->next;
	pthread_mutex_unlock(&lock);
	if (!queue)
		return -EINVAL;

	err = aql_ioctl(queue->gpu->device, DRM_IOCTL_AQL_QUEUE_DESTROY,
			&(struct drm_aql_destroy){ .id = queue->id });
	free(queue);
	return err == -ENODEV ? 0 : err;
}

static int set_paused(struct queue *queue, bool paused)
{
	struct drm_aql_queue_update change = {
		.flags = paused ? DRM_AQL_UPDATE_PAUSE : DRM_AQL_UPDATE_RESUME,
	};
	int err = queue->paused == paused ? 0 : update(queue, &change);

	if (!err)
		queue->paused = paused;
	return err;
}

int queue_update(struct kfd_ioctl_update_queue_args *args)
{
	bool pause = !(args->queue_percentage & 0xff);
	struct queue *queue;
	int err;

	pthread_mutex_lock(&lock);
	queue = *find(args->queue_id);
	/* ROCr pauses a failed queue and then calls the program, which usually aborts. */
	if (queue && pause)
		rejection_explain_in_time(queue);
	err = queue ? set_paused(queue, pause) : -EINVAL;
	if (!err && !pause)
		err = set_priority(queue, args->queue_priority);
	pthread_mutex_unlock(&lock);
	return err;
}

int queue_set_cu_mask(struct kfd_ioctl_set_cu_mask_args *args)
{
	struct drm_aql_queue_update change = { .flags = DRM_AQL_UPDATE_CU_MASK };
	size_t bytes = args->num_cu_mask / 8;
	const struct queue *queue;
	int err;

	memcpy(change.cu_mask, to_pointer(args->cu_mask_ptr),
	       bytes < sizeof(change.cu_mask) ? bytes : sizeof(change.cu_mask));
	pthread_mutex_lock(&lock);
	queue = *find(args->queue_id);
	err = queue ? update(queue, &change) : -EINVAL;
	pthread_mutex_unlock(&lock);
	return err;
}

/* This only marks a queue for cooperative launches, whose barrier on gfx11 is in memory. */
int queue_allocate_gws(struct kfd_ioctl_alloc_queue_gws_args *args)
{
	bool found;

	pthread_mutex_lock(&lock);
	found = *find(args->queue_id);
	pthread_mutex_unlock(&lock);
	args->first_gws = 0;
	return found ? 0 : -EINVAL;
}

bool queue_visit(const struct gpu *gpu, bool (*visit)(struct queue *queue, void *data), void *data)
{
	bool any = false;

	pthread_mutex_lock(&lock);
	for (struct queue *queue = queues; queue; queue = queue->next) {
		if (queue->gpu == gpu)
			any |= visit(queue, data);
	}
	pthread_mutex_unlock(&lock);
	return any;
}

void queue_forget_all(void)
{
	queues = NULL;
	pthread_mutex_init(&lock, NULL);
}
