// SPDX-License-Identifier: MIT
/* A queue's life cycle and status. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "queue.h"

#define DEFAULT_SLOTS	256
#define KNOWN_FLAGS	(AQL_QUEUE_DIRECT | AQL_QUEUE_STRICT | AQL_QUEUE_PROFILING)

/* HSA_QUEUE_FEATURE_KERNEL_DISPATCH */
#define FEATURE_KERNEL_DISPATCH	1

static int check_options(const struct aql_device *device, const struct aql_queue_options *options)
{
	uint32_t fewest = device->limits.min_ring_bytes / sizeof(union aql_packet);
	uint32_t most = device->limits.max_ring_bytes / sizeof(union aql_packet);
	uint32_t slots = options->slots ?: DEFAULT_SLOTS;

	if (options->flags & ~KNOWN_FLAGS)
		return libaql_fail(-EINVAL, "unknown queue flags %#x",
				   options->flags & ~KNOWN_FLAGS);
	if (slots < fewest || slots > most || __builtin_popcount(slots) != 1)
		return libaql_fail(slots > most ? -E2BIG : -EINVAL,
				   "a ring has a power of two of slots from %u to %u, not %u",
				   fewest, most, slots);
	if (options->error_signal && options->error_signal->device != device)
		return libaql_fail(-EXDEV, "the error signal belongs to another device");
	return 0;
}

static void init_shared_memory(struct aql_queue *queue)
{
	const struct drm_aql_device_info *info = &queue->device->info;

	for (uint32_t i = 0; i < queue->slots; i++)
		queue->ring[i].header = AQL_PACKET_INVALID;
	queue->control = (struct queue_control *)&queue->ring[queue->slots];
	queue->control->inactive.kind = AQL_SIGNAL_KIND_USER;
	queue->control->amd = (struct aql_amd_queue){
		.features = FEATURE_KERNEL_DISPATCH,
		.base_address = (uintptr_t)queue->ring,
		.size = queue->slots,
		.group_segment_aperture_base_hi = info->lds_aperture >> 32,
		.private_segment_aperture_base_hi = info->scratch_aperture >> 32,
		.max_cu_id = info->compute_units - 1,
		.max_wave_id = info->waves_per_simd * info->simds_per_cu - 1,
		.queue_properties = AQL_QUEUE_PROPERTY_PTR64,
		.queue_inactive_signal = (uintptr_t)&queue->control->inactive,
	};
	if (queue->flags & AQL_QUEUE_PROFILING)
		queue->control->amd.queue_properties |= AQL_QUEUE_PROPERTY_PROFILING;
}

static int create_in_kernel(struct aql_queue *queue, const struct aql_queue_options *options)
{
	struct drm_aql_queue_create create = {
		.mode = queue->flags & AQL_QUEUE_DIRECT ? DRM_AQL_QUEUE_DIRECT :
							  DRM_AQL_QUEUE_CHECKED,
		.flags = queue->flags & AQL_QUEUE_STRICT ? DRM_AQL_QUEUE_STRICT : 0,
		.ring_address = (uintptr_t)queue->ring,
		.descriptor_address = (uintptr_t)&queue->control->amd,
		.ring_bytes = queue->slots * sizeof(union aql_packet),
		.priority = options->priority,
		.error_signal = aql_signal_id(options->error_signal),
	};
	int error = libaql_ioctl(queue->device, DRM_IOCTL_AQL_QUEUE_CREATE, &create);

	if (error)
		return libaql_fail_ioctl(queue->device, 0, error, "cannot create a queue");
	queue->id = create.queue_id;
	queue->control->amd.id = create.queue_id;
	queue->doorbell_mmap_offset = create.doorbell_mmap_offset;
	queue->doorbell_offset = create.doorbell_offset;
	return 0;
}

static int create_queue(struct aql_device *device, const struct aql_queue_options *options,
			struct aql_queue **new_queue)
{
	int error = libaql_check_process(device) ?: check_options(device, options);
	struct aql_queue *queue;

	if (error)
		return error;
	queue = calloc(1, sizeof(*queue));
	if (!queue)
		return libaql_no_memory();
	queue->device = device;
	queue->slots = options->slots ?: DEFAULT_SLOTS;
	queue->flags = options->flags;
	queue->timeout_ns = options->timeout_ns ?: UINT64_MAX;
	pthread_mutex_init(&queue->lock, NULL);
	pthread_mutex_init(&queue->skip_lock, NULL);
	pthread_mutex_init(&queue->scratch_lock, NULL);
	STAILQ_INIT(&queue->retired_kernargs);
	STAILQ_INIT(&queue->retired_scratch);
	pthread_mutex_lock(&device->lock);
	LIST_INSERT_HEAD(&device->queues, queue, link);
	pthread_mutex_unlock(&device->lock);

	error = aql_alloc(device, queue->slots * sizeof(*queue->ring) + sizeof(*queue->control),
			  AQL_MEMORY_SHARED | AQL_MEMORY_EXECUTE, (void *)&queue->ring);
	if (!error) {
		init_shared_memory(queue);
		error = create_in_kernel(queue, options);
	}
	if (!error && queue->flags & AQL_QUEUE_DIRECT)
		error = aql_queue_doorbell(queue, &queue->doorbell);
	if (error) {
		aql_queue_destroy(queue);
		return error;
	}
	*new_queue = queue;
	return 0;
}

int aql_queue_create(struct aql_device *device, const struct aql_queue_options *options,
		     struct aql_queue **queue, size_t struct_size)
{
	struct aql_queue_options whole = {};
	int error = 0;

	if (options)
		error = libaql_read_sized(&whole, sizeof(whole), options, struct_size,
					  "aql_queue_options");
	return error ?: create_queue(device, &whole, queue);
}

int aql_queue_default(struct aql_device *device, struct aql_queue **queue)
{
	struct aql_queue *fresh;
	int error;

	*queue = __atomic_load_n(&device->default_queue, __ATOMIC_ACQUIRE);
	if (*queue)
		return 0;
	error = aql_queue_create(device, NULL, &fresh, 0);
	if (error)
		return error;
	if (__atomic_compare_exchange_n(&device->default_queue, queue, fresh, false,
					__ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
		*queue = fresh;
	else
		aql_queue_destroy(fresh);
	return 0;
}

/* Frees the queue's records and, with @buffers, the memory that they stand for. */
static void free_queue(struct aql_queue *queue, bool buffers)
{
	struct queue_memory_list *all = &queue->retired_kernargs;
	struct queue_memory *memory, *next;

	STAILQ_CONCAT(all, &queue->retired_scratch);
	if (queue->kernargs)
		STAILQ_INSERT_TAIL(all, queue->kernargs, link);
	if (queue->scratch)
		STAILQ_INSERT_TAIL(all, queue->scratch, link);
	for (memory = STAILQ_FIRST(all); memory; memory = next) {
		next = STAILQ_NEXT(memory, link);
		if (buffers)
			aql_free(queue->device, memory->base);
		free(memory);
	}
	if (buffers)
		aql_free(queue->device, queue->ring);
	free(queue);
}

void aql_queue_destroy(struct aql_queue *queue)
{
	struct aql_device *device;

	if (!queue || libaql_is_inherited(queue->device))
		return;
	device = queue->device;
	pthread_mutex_lock(&device->lock);
	LIST_REMOVE(queue, link);
	if (__atomic_load_n(&device->default_queue, __ATOMIC_RELAXED) == queue)
		__atomic_store_n(&device->default_queue, NULL, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&device->lock);

	/* Once this returns no wave of the queue runs, so its memory can go. */
	if (queue->id)
		libaql_destroy(device, DRM_IOCTL_AQL_QUEUE_DESTROY, queue->id);
	aql_signal_destroy(queue->fence_signal);
	free_queue(queue, true);
}

void libaql_queues_release(struct aql_device *device)
{
	struct aql_queue *queue, *next;

	for (queue = LIST_FIRST(&device->queues); queue; queue = next) {
		next = LIST_NEXT(queue, link);
		libaql_destroy(device, DRM_IOCTL_AQL_QUEUE_DESTROY, queue->id);
		free_queue(queue, false);
	}
	LIST_INIT(&device->queues);
}

int libaql_queue_lock(struct aql_queue *queue)
{
	int error = libaql_check_process(queue->device);

	if (error)
		return error;
	pthread_mutex_lock(&queue->lock);
	libaql_scratch_reclaim(queue);
	return 0;
}

int libaql_queue_unlock(struct aql_queue *queue, int error)
{
	error = libaql_queue_flush(queue) ?: error;
	pthread_mutex_unlock(&queue->lock);
	return error;
}

uint32_t aql_queue_id(const struct aql_queue *queue)
{
	return queue ? queue->id : 0;
}

struct aql_amd_queue *aql_queue_amd(const struct aql_queue *queue)
{
	return &queue->control->amd;
}

int aql_queue_doorbell(struct aql_queue *queue, uint64_t **doorbell)
{
	struct aql_device *device = queue->device;
	int error = libaql_check_process(device);
	void *page;

	if (error)
		return error;
	pthread_mutex_lock(&device->lock);
	page = device->doorbells ?: mmap(NULL, DRM_AQL_DOORBELL_BYTES, PROT_READ | PROT_WRITE,
					 MAP_SHARED, device->fd,
					 (off_t)queue->doorbell_mmap_offset);
	if (page == MAP_FAILED)
		error = libaql_errno();
	else
		device->doorbells = page;
	pthread_mutex_unlock(&device->lock);
	if (error)
		return libaql_fail(error, "cannot map the doorbells: %s", strerror(-error));
	*doorbell = (uint64_t *)page + queue->doorbell_offset / sizeof(uint64_t);
	return 0;
}

int aql_queue_status(struct aql_queue *queue, struct drm_aql_queue_status *status,
		     size_t struct_size)
{
	struct drm_aql_queue_status whole = { .queue_id = queue->id };
	int error = libaql_ioctl(queue->device, DRM_IOCTL_AQL_QUEUE_STATUS, &whole);

	libaql_copy_sized(status, struct_size, &whole, sizeof(whole));
	if (error)
		return libaql_fail_ioctl(queue->device, 0, error, "queue %u has no status",
					 queue->id);
	return 0;
}

static int update(struct aql_queue *queue, struct drm_aql_queue_update change, const char *verb)
{
	int error;

	change.queue_id = queue->id;
	error = libaql_ioctl(queue->device, DRM_IOCTL_AQL_QUEUE_UPDATE, &change);
	return error ? libaql_fail_ioctl(queue->device, queue->id, error, "cannot %s queue %u",
					 verb, queue->id) : 0;
}

/* Applies a @change that skips the rejected packet, and tells whoever waits for that packet. */
static int skip(struct aql_queue *queue, struct drm_aql_queue_update change)
{
	struct drm_aql_queue_status status;
	struct aql_signal *signal = NULL;
	int error = libaql_check_process(queue->device);

	if (error)
		return error;
	pthread_mutex_lock(&queue->skip_lock);
	error = aql_queue_status(queue, &status, sizeof(status));
	if (!error && status.state == DRM_AQL_QUEUE_REJECTED) {
		signal = libaql_signal_find(queue->device,
					    aql_queue_slot(queue, status.rejected_index)
						    ->dispatch.completion_signal);
		/* Counted first, so that an aql_queue_finish() that the skip lets end sees it. */
		__atomic_fetch_add(&queue->skips, 1, __ATOMIC_SEQ_CST);
	} else if (!error && status.state <= DRM_AQL_QUEUE_PAUSED) {
		error = libaql_fail(-EINVAL, "queue %u has no rejected packet to skip", queue->id);
	}
	error = error ?: update(queue, change, "skip a packet of");
	if (!error)
		libaql_completion_skip(signal);
	pthread_mutex_unlock(&queue->skip_lock);
	return error;
}

int aql_queue_pause(struct aql_queue *queue)
{
	return update(queue, (struct drm_aql_queue_update){ .flags = DRM_AQL_UPDATE_PAUSE },
		      "pause");
}

int aql_queue_resume(struct aql_queue *queue)
{
	return update(queue, (struct drm_aql_queue_update){ .flags = DRM_AQL_UPDATE_RESUME },
		      "resume");
}

int aql_queue_skip(struct aql_queue *queue)
{
	return skip(queue, (struct drm_aql_queue_update){ .flags = DRM_AQL_UPDATE_SKIP });
}

int aql_queue_update(struct aql_queue *queue, const struct drm_aql_queue_update *change,
		     size_t struct_size)
{
	struct drm_aql_queue_update whole;
	int error = libaql_read_sized(&whole, sizeof(whole), change, struct_size,
				      "drm_aql_queue_update");

	if (error)
		return error;
	if (whole.flags & DRM_AQL_UPDATE_SKIP)
		return skip(queue, whole);
	return update(queue, whole, "update");
}
