// SPDX-License-Identifier: MIT
/* The peer: amdkfd through its own ioctls, with no runtime and no call that it can do without. */
#include <err.h>
#include <fcntl.h>
#include <linux/kfd_ioctl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

#include "driver.h"

#define TOPOLOGY		"/sys/class/kfd/kfd/topology/nodes"
#define DOORBELL_BYTES		8192UL
#define EVENT_PAGE_BYTES	(KFD_SIGNAL_EVENT_LIMIT * sizeof(uint64_t))
#define NORMAL_PRIORITY		7

/* amdkfd wants room for a debugger after the save area, though it does not say how much. */
#define DEBUGGER_BYTES_PER_WAVE	32

#define SHARED	(KFD_IOC_ALLOC_MEM_FLAGS_GTT | KFD_IOC_ALLOC_MEM_FLAGS_COHERENT | \
		 KFD_IOC_ALLOC_MEM_FLAGS_UNCACHED)

#define CALL(gpu, name, args)	call(gpu, AMDKFD_IOC_##name, args, #name)

struct gpu {
	int kfd, drm;
	uint8_t *doorbells;
	uint64_t *mailboxes;
	struct kfd_event_data *watched;
};

static struct {
	uint32_t gpu_id, render_minor, save_bytes, control_stack_bytes, waves;
} node;

static void call(const struct gpu *gpu, unsigned long request, void *args, const char *name)
{
	if (drmIoctl(gpu->kfd, request, args))
		err(1, "amdkfd: %s", name);
}

/* The number after @key in a file of a topology node. */
static uint32_t property(unsigned int index, const char *file, const char *key)
{
	char path[128], text[4096] = "\n";
	const char *found;
	int fd;

	snprintf(path, sizeof(path), TOPOLOGY "/%u/%s", index, file);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || read(fd, text + 1, sizeof(text) - 2) < 0)
		err(1, "amdkfd has no GPU: %s", path);
	close(fd);
	found = strstr(text, key);
	if (!found)
		errx(1, "%s lacks %s", path, key + 1);
	return strtoul(found + strlen(key), NULL, 10);
}

static void discover(void)
{
	unsigned int index = 0;

	while (!(node.gpu_id = property(index, "gpu_id", "\n")))
		index++;
	node.render_minor = property(index, "properties", "\ndrm_render_minor ");
	node.save_bytes = property(index, "properties", "\ncwsr_size ");
	node.control_stack_bytes = property(index, "properties", "\nctl_stack_size ");
	node.waves = property(index, "properties", "\nsimd_count ") *
		     property(index, "properties", "\nmax_waves_per_simd ");
}

static void *open_gpu(void)
{
	struct gpu *gpu = calloc(1, sizeof(*gpu));
	char path[32];

	if (!gpu)
		err(1, "calloc");
	snprintf(path, sizeof(path), "/dev/dri/renderD%u", node.render_minor);
	gpu->kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	gpu->drm = open(path, O_RDWR | O_CLOEXEC);
	if (gpu->kfd < 0 || gpu->drm < 0)
		err(1, "cannot open /dev/kfd and %s", path);
	CALL(gpu, ACQUIRE_VM, (&(struct kfd_ioctl_acquire_vm_args){ gpu->drm, node.gpu_id }));
	/* Until this call, amdkfd loads queues with no LDS or scratch aperture. */
	CALL(gpu, SET_MEMORY_POLICY, (&(struct kfd_ioctl_set_memory_policy_args){
		.gpu_id = node.gpu_id,
		.default_policy = KFD_IOC_CACHE_POLICY_NONCOHERENT,
		.alternate_policy = KFD_IOC_CACHE_POLICY_COHERENT,
	}));
	return gpu;
}

static struct kfd_ioctl_alloc_memory_of_gpu_args map(const struct gpu *gpu, uint64_t address,
						     size_t size, uint32_t flags)
{
	struct kfd_ioctl_alloc_memory_of_gpu_args memory = {
		.va_addr = address,
		.size = size,
		.gpu_id = node.gpu_id,
		.flags = flags | KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE |
			 KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE,
	};

	CALL(gpu, ALLOC_MEMORY_OF_GPU, &memory);
	CALL(gpu, MAP_MEMORY_TO_GPU, (&(struct kfd_ioctl_map_memory_to_gpu_args){
		.handle = memory.handle,
		.device_ids_array_ptr = (uintptr_t)&node.gpu_id,
		.n_devices = 1,
	}));
	return memory;
}

static void *alloc_shared(const struct gpu *gpu, size_t size, uint64_t *handle)
{
	void *address = reserve_addresses(size);
	struct kfd_ioctl_alloc_memory_of_gpu_args memory = map(gpu, (uintptr_t)address, size,
							       SHARED);

	if (mmap(address, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, gpu->drm,
		 memory.mmap_offset) == MAP_FAILED)
		err(1, "cannot map system memory");
	*handle = memory.handle;
	return address;
}

static void *alloc(void *gpu, size_t size)
{
	uint64_t handle;

	return alloc_shared(gpu, size, &handle);
}

/* A runtime would send a PM4 packet here. The peer is spared that. */
static void code_written(void *gpu)
{
}

static uint64_t map_vram(void *gpu, uint64_t address, size_t size)
{
	return map(gpu, address, size, KFD_IOC_ALLOC_MEM_FLAGS_VRAM).handle;
}

static void unmap_vram(void *gpu, uint64_t address, size_t size, uint64_t handle)
{
	CALL(gpu, UNMAP_MEMORY_FROM_GPU, (&(struct kfd_ioctl_unmap_memory_from_gpu_args){
		.handle = handle,
		.device_ids_array_ptr = (uintptr_t)&node.gpu_id,
		.n_devices = 1,
	}));
	CALL(gpu, FREE_MEMORY_OF_GPU, &(struct kfd_ioctl_free_memory_of_gpu_args){ handle });
}

static uint64_t alloc_vram(void *gpu, size_t size)
{
	uint64_t address = (uintptr_t)reserve_addresses(size);

	map_vram(gpu, address, size);
	return address;
}

/* Each of the four must be a whole buffer of its own. */
static void queue_alloc(void *gpu, struct queue *queue)
{
	size_t save_bytes = node.save_bytes + node.waves * DEBUGGER_BYTES_PER_WAVE;

	queue->ring = alloc(gpu, RING_BYTES);
	queue->amd = alloc(gpu, PAGE_BYTES);
	queue->eop = alloc_vram(gpu, PAGE_BYTES);
	queue->save_area = alloc_vram(gpu, (save_bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES);
}

static void queue_create(void *opaque, struct queue *queue)
{
	struct gpu *gpu = opaque;
	struct kfd_ioctl_create_queue_args create = {
		.ring_base_address = (uintptr_t)queue->ring,
		.write_pointer_address = (uintptr_t)&queue->amd->write_dispatch_id,
		.read_pointer_address = (uintptr_t)&queue->amd->read_dispatch_id,
		.ring_size = RING_BYTES,
		.gpu_id = node.gpu_id,
		.queue_type = KFD_IOC_QUEUE_TYPE_COMPUTE_AQL,
		.queue_percentage = KFD_MAX_QUEUE_PERCENTAGE,
		.queue_priority = NORMAL_PRIORITY,
		.eop_buffer_address = queue->eop,
		.eop_buffer_size = PAGE_BYTES,
		.ctx_save_restore_address = queue->save_area,
		.ctx_save_restore_size = node.save_bytes,
		.ctl_stack_size = node.control_stack_bytes,
	};

	CALL(gpu, CREATE_QUEUE, &create);
	queue->id = create.queue_id;
	if (!gpu->doorbells)
		gpu->doorbells = mmap(NULL, DOORBELL_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
				      gpu->kfd, create.doorbell_offset & ~(DOORBELL_BYTES - 1));
	if (gpu->doorbells == MAP_FAILED)
		err(1, "cannot map the doorbells");
	queue->doorbell = (uint64_t *)(gpu->doorbells + create.doorbell_offset % DOORBELL_BYTES);
}

static void queue_destroy(void *gpu, const struct queue *queue)
{
	CALL(gpu, DESTROY_QUEUE, &(struct kfd_ioctl_destroy_queue_args){ .queue_id = queue->id });
}

static void signal_create(void *opaque, struct signal *signal)
{
	struct kfd_ioctl_create_event_args create = { .event_type = KFD_IOC_EVENT_SIGNAL,
						      .auto_reset = 1 };
	struct gpu *gpu = opaque;
	uint64_t page = 0;

	if (!gpu->mailboxes)
		gpu->mailboxes = alloc_shared(gpu, EVENT_PAGE_BYTES, &page);
	create.event_page_offset = page;
	CALL(gpu, CREATE_EVENT, &create);
	signal->id = create.event_id;
	signal->age = 1;
	signal->amd->kind = AQL_SIGNAL_KIND_USER;
	signal->amd->event_mailbox_ptr = (uintptr_t)&gpu->mailboxes[create.event_slot_index];
	signal->amd->event_id = create.event_trigger_data;
}

static void wait_events(const struct gpu *gpu, struct kfd_event_data *events, size_t count)
{
	struct kfd_ioctl_wait_events_args wait = {
		.events_ptr = (uintptr_t)events,
		.num_events = count,
		.timeout = PATIENCE_MS,
	};

	CALL(gpu, WAIT_EVENTS, &wait);
	if (wait.wait_result != KFD_IOC_WAIT_RESULT_COMPLETE)
		errx(1, "amdkfd: a wait timed out");
}

static struct kfd_event_data event_of(const struct signal *signal)
{
	return (struct kfd_event_data){
		.signal_event_data.last_event_age = signal->age,
		.event_id = signal->id,
	};
}

static void wait_one(void *gpu, struct signal *signal)
{
	while (__atomic_load_n(&signal->amd->value, __ATOMIC_ACQUIRE)) {
		struct kfd_event_data event = event_of(signal);

		wait_events(gpu, &event, 1);
		signal->age = event.signal_event_data.last_event_age;
	}
}

static void watch(void *opaque, struct signal *signals, size_t count)
{
	struct gpu *gpu = opaque;

	gpu->watched = calloc(count, sizeof(*gpu->watched));
	if (!gpu->watched)
		err(1, "calloc");
	for (size_t i = 0; i < count; i++)
		gpu->watched[i] = event_of(&signals[i]);
}

/* The kernel updates the age of what has fired, and says no more than that. */
static size_t wait_many(void *opaque, struct signal *signals, size_t count)
{
	struct gpu *gpu = opaque;

	for (;;) {
		wait_events(gpu, gpu->watched, count);
		for (size_t i = 0; i < count; i++) {
			if (gpu->watched[i].signal_event_data.last_event_age != signals[i].age) {
				signals[i].age = gpu->watched[i].signal_event_data.last_event_age;
				return i;
			}
		}
	}
}

const struct driver kfd_driver = {
	.name = "amdkfd",
	.side = "peer",
	.discover = discover,
	.open = open_gpu,
	.alloc = alloc,
	.code_written = code_written,
	.map_vram = map_vram,
	.unmap_vram = unmap_vram,
	.queue_alloc = queue_alloc,
	.queue_create = queue_create,
	.queue_destroy = queue_destroy,
	.signal_create = signal_create,
	.wait = wait_one,
	.watch = watch,
	.wait_many = wait_many,
};
