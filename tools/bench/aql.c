// SPDX-License-Identifier: MIT
/* Our side. Like the peer's, it keeps rings and signals in memory of its own. */
#include <err.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include "driver.h"

#define EVENTS	4096

struct gpu {
	struct aql_device *device;
	uint8_t *doorbells;
	struct drm_aql_event_ring *events;
	int eventfd;
};

static char node[64];

int check(int result)
{
	if (result < 0)
		errx(1, "%s", aql_error());
	return result;
}

struct aql_device *device_of(void *gpu)
{
	return ((struct gpu *)gpu)->device;
}

static void discover(void)
{
	check(aql_device_path(0, node, sizeof(node)));
}

static void *open_gpu(void)
{
	struct gpu *gpu = calloc(1, sizeof(*gpu));

	if (!gpu)
		err(1, "calloc");
	check(aql_device_open_path(node, &gpu->device));
	return gpu;
}

static void *alloc(void *gpu, size_t size)
{
	void *memory;

	check(aql_alloc(device_of(gpu), size, AQL_MEMORY_SHARED | AQL_MEMORY_EXECUTE, &memory));
	return memory;
}

static void code_written(void *gpu)
{
	check(aql_sync_code(device_of(gpu)));
}

static uint64_t map_vram(void *gpu, uint64_t address, size_t size)
{
	uint32_t handle;

	check(aql_gem_create(device_of(gpu), size, DRM_AQL_PLACEMENT_VRAM, 0, &handle, NULL));
	check(aql_vm_map(device_of(gpu), address, size, handle, 0, DRM_AQL_MAP_WRITE));
	return handle;
}

static void unmap_vram(void *gpu, uint64_t address, size_t size, uint64_t handle)
{
	check(aql_vm_unmap(device_of(gpu), address, size));
	check(aql_gem_close(device_of(gpu), handle));
}

static void queue_alloc(void *gpu, struct queue *queue)
{
	queue->ring = alloc(gpu, RING_BYTES + PAGE_BYTES);
	queue->amd = (struct aql_amd_queue *)&queue->ring[RING_SLOTS];
}

static void queue_create(void *opaque, struct queue *queue)
{
	struct gpu *gpu = opaque;
	struct drm_aql_queue_create create = {
		.mode = queue->checked ? DRM_AQL_QUEUE_CHECKED : DRM_AQL_QUEUE_DIRECT,
		.ring_address = (uintptr_t)queue->ring,
		.descriptor_address = (uintptr_t)queue->amd,
		.ring_bytes = RING_BYTES,
	};

	check(aql_ioctl(gpu->device, DRM_IOCTL_AQL_QUEUE_CREATE, &create));
	queue->id = create.queue_id;
	if (queue->checked)
		return;
	if (!gpu->doorbells)
		gpu->doorbells = mmap(NULL, DRM_AQL_DOORBELL_BYTES, PROT_READ | PROT_WRITE,
				      MAP_SHARED,
				      aql_device_fd(gpu->device), create.doorbell_mmap_offset);
	if (gpu->doorbells == MAP_FAILED)
		err(1, "cannot map the doorbells");
	queue->doorbell = (uint64_t *)(gpu->doorbells + create.doorbell_offset);
}

static void queue_destroy(void *gpu, const struct queue *queue)
{
	check(aql_ioctl(device_of(gpu), DRM_IOCTL_AQL_QUEUE_DESTROY,
			&(struct drm_aql_destroy){ .id = queue->id }));
}

static void kick(void *gpu, const struct queue *queue, uint64_t index)
{
	check(aql_ioctl(device_of(gpu), DRM_IOCTL_AQL_QUEUE_KICK,
			&(struct drm_aql_queue_kick){ .queue_id = queue->id, .index = index }));
}

static void signal_create(void *gpu, struct signal *signal)
{
	struct drm_aql_signal_create create = { .address = (uintptr_t)signal->amd };

	check(aql_ioctl(device_of(gpu), DRM_IOCTL_AQL_SIGNAL_CREATE, &create));
	signal->id = create.signal_id;
}

static void wait_one(void *gpu, struct signal *signal)
{
	struct drm_aql_wait_item item = { .signal_id = signal->id };
	struct drm_aql_signal_wait wait = {
		.items = (uintptr_t)&item,
		.count = 1,
		.stride = sizeof(item),
		.deadline_ns = aql_deadline(PATIENCE_MS * UINT64_C(1000000)),
	};

	if (__atomic_load_n(&signal->amd->value, __ATOMIC_ACQUIRE))
		check(aql_ioctl(device_of(gpu), DRM_IOCTL_AQL_SIGNAL_WAIT, &wait));
}

static void watch(void *opaque, struct signal *signals, size_t count)
{
	struct drm_aql_event_ring_create create = { .entries = EVENTS };
	struct gpu *gpu = opaque;

	gpu->eventfd = eventfd(0, EFD_CLOEXEC);
	gpu->events = alloc(gpu, sizeof(*gpu->events) + EVENTS * sizeof(struct drm_aql_event));
	create.address = (uintptr_t)gpu->events;
	check(aql_ioctl(gpu->device, DRM_IOCTL_AQL_EVENT_RING_CREATE, &create));
	for (size_t i = 0; i < count; i++)
		check(aql_ioctl(gpu->device, DRM_IOCTL_AQL_SIGNAL_ARM, &(struct drm_aql_signal_arm){
			.signal_id = signals[i].id,
			.flags = DRM_AQL_ARM_PERSISTENT,
			.cookie = i,
			.eventfd = gpu->eventfd,
			.event_ring = create.ring_id,
		}));
}

static size_t wait_many(void *opaque, struct signal *signals, size_t count)
{
	struct gpu *gpu = opaque;
	const struct drm_aql_event *events = (const struct drm_aql_event *)(gpu->events + 1);
	uint64_t head = gpu->events->head, cookie;
	eventfd_t fired;

	while (__atomic_load_n(&gpu->events->tail, __ATOMIC_ACQUIRE) == head)
		if (eventfd_read(gpu->eventfd, &fired))
			err(1, "eventfd");
	cookie = events[head % EVENTS].cookie;
	__atomic_store_n(&gpu->events->head, head + 1, __ATOMIC_SEQ_CST);
	return cookie;
}

const struct driver aql_driver = {
	.name = "aql",
	.side = "ours",
	.discover = discover,
	.open = open_gpu,
	.alloc = alloc,
	.code_written = code_written,
	.map_vram = map_vram,
	.unmap_vram = unmap_vram,
	.queue_alloc = queue_alloc,
	.queue_create = queue_create,
	.queue_destroy = queue_destroy,
	.kick = kick,
	.signal_create = signal_create,
	.wait = wait_one,
	.watch = watch,
	.wait_many = wait_many,
};
