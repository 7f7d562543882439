// SPDX-License-Identifier: MIT
#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "gpu.h"
#include "memory.h"

#define KIND_FLAGS	(KFD_IOC_ALLOC_MEM_FLAGS_VRAM | KFD_IOC_ALLOC_MEM_FLAGS_GTT | \
			 KFD_IOC_ALLOC_MEM_FLAGS_USERPTR | KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL | \
			 KFD_IOC_ALLOC_MEM_FLAGS_MMIO_REMAP | KFD_IOC_ALLOC_MEM_FLAGS_AQL_QUEUE_MEM)
#define UNCACHED_FLAGS	(KFD_IOC_ALLOC_MEM_FLAGS_COHERENT | KFD_IOC_ALLOC_MEM_FLAGS_UNCACHED | \
			 KFD_IOC_ALLOC_MEM_FLAGS_EXT_COHERENT)

enum backing {
	/* A buffer of its owner's file. Other GPUs can import it, unless it is in VRAM. */
	BACKING_BUFFER,
	/* The program's pages, pinned by each GPU that maps them. */
	BACKING_PINNED,
	/* Addresses that no GPU reaches: doorbells, and the area for saving waves. */
	BACKING_NONE,
};

struct allocation {
	uint64_t address;
	uint64_t size;
	enum backing backing;
	const struct gpu *owner;
	uint64_t pinned_pointer;
	uint32_t map_flags;
	/* By GPU; under the lock. */
	uint32_t handles[MAX_GPUS];
	bool bound[MAX_GPUS];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *allocations;
static bool told_of_memlock;

static int compare(const void *left, const void *right)
{
	const struct allocation *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static struct allocation *find(uint64_t handle)
{
	void **node = tfind(&(struct allocation){ .address = handle }, &allocations, compare);

	return node ? *node : NULL;
}

/* What amdkfd demands of a gfx1100 queue; see kfd_queue_ctx_save_restore_size(). */
static uint64_t save_area_bytes(const struct gpu *gpu)
{
	const uint64_t state_per_cu = 0x75000, stack_per_wave = 12, debug_per_wave = 32;
	uint64_t waves = gpu->info.compute_units * 32ULL;
	uint64_t stack = sizeof(struct kfd_context_save_area_header) + waves * stack_per_wave + 8;

	return PAGE_ALIGN(stack) + PAGE_ALIGN(gpu->info.compute_units * state_per_cu) +
	       PAGE_ALIGN(waves * debug_per_wave);
}

/*
 * For each queue, libhsakmt allocates one page of VRAM and next an area into which amdkfd would
 * save running waves: 44 MiB on the whole chip. This driver saves none, so the area is left as
 * anonymous memory, of which only the header is ever touched. No flag marks it, so it is known by
 * that order and its exact size.
 */
static bool is_save_area(const struct gpu *gpu, uint32_t kind, uint64_t size)
{
	static __thread bool after_vram_page;
	bool matches = after_vram_page && kind == KFD_IOC_ALLOC_MEM_FLAGS_GTT &&
		       size == save_area_bytes(gpu);

	after_vram_page = kind == KFD_IOC_ALLOC_MEM_FLAGS_VRAM && size == PAGE_BYTES;
	return matches;
}

static int create_buffer(struct allocation *memory, const struct gpu *gpu, uint32_t placement,
			 uint32_t flags, __u64 *mmap_offset)
{
	uint64_t offset = 0;
	int err = aql_gem_create(gpu->device, memory->size, placement, flags,
				 &memory->handles[gpu->index], &offset);

	memory->backing = BACKING_BUFFER;
	memory->owner = gpu;
	*mmap_offset = offset;
	return err;
}

static int choose_backing(struct allocation *memory, const struct gpu *gpu,
			  struct kfd_ioctl_alloc_memory_of_gpu_args *args)
{
	uint32_t kind = args->flags & KIND_FLAGS;

	if (is_save_area(gpu, kind, memory->size) || kind == KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL) {
		memory->backing = BACKING_NONE;
		args->mmap_offset = MEMORY_ANONYMOUS_OFFSET;
		return 0;
	}

	switch (kind) {
	case KFD_IOC_ALLOC_MEM_FLAGS_VRAM:
		return create_buffer(memory, gpu, DRM_AQL_PLACEMENT_VRAM,
				     args->flags & KFD_IOC_ALLOC_MEM_FLAGS_PUBLIC ?
				     DRM_AQL_GEM_CPU_ACCESS : 0, &args->mmap_offset);
	case KFD_IOC_ALLOC_MEM_FLAGS_GTT:
		return create_buffer(memory, gpu, DRM_AQL_PLACEMENT_SYSTEM, 0, &args->mmap_offset);
	case KFD_IOC_ALLOC_MEM_FLAGS_USERPTR:
		memory->backing = BACKING_PINNED;
		memory->pinned_pointer = args->mmap_offset;
		return 0;
	default:
		return -EOPNOTSUPP;
	}
}

static int pin(struct allocation *memory, const struct gpu *gpu)
{
	uint32_t flags = memory->map_flags & DRM_AQL_MAP_WRITE ? 0 : DRM_AQL_USERPTR_READ_ONLY;
	int err = aql_gem_userptr(gpu->device, to_pointer(memory->pinned_pointer), memory->size,
				  flags, &memory->handles[gpu->index]);
	struct rlimit limit;

	/* Once is enough: HIP tries to pin for every large copy, and does without. */
	if (err == -EDQUOT && !told_of_memlock && !getrlimit(RLIMIT_MEMLOCK, &limit)) {
		told_of_memlock = true;
		gpu_report(gpu,
			   "pinning %lu KiB would exceed RLIMIT_MEMLOCK (ulimit -l %lu): such registrations fail, and such copies are staged",
			   memory->size / 1024, limit.rlim_cur / 1024);
	}
	return err;
}

static int import(struct allocation *memory, const struct gpu *gpu)
{
	struct drm_aql_gem_import args = {
		.fd = memory->owner->fd, .source_handle = memory->handles[memory->owner->index],
	};
	int err = aql_ioctl(gpu->device, DRM_IOCTL_AQL_GEM_IMPORT, &args);

	if (!err)
		memory->handles[gpu->index] = args.handle;
	return err;
}

static int bind_to(struct allocation *memory, const struct gpu *gpu)
{
	int err = 0;

	if (memory->backing == BACKING_NONE || memory->bound[gpu->index])
		return 0;
	if (!memory->handles[gpu->index])
		err = memory->backing == BACKING_PINNED ? pin(memory, gpu) : import(memory, gpu);
	err = err ?: aql_vm_map(gpu->device, memory->address, memory->size,
				memory->handles[gpu->index], 0, memory->map_flags);
	memory->bound[gpu->index] = !err;
	return err;
}

static int unbind_from(struct allocation *memory, const struct gpu *gpu)
{
	int err = 0;

	if (memory->bound[gpu->index])
		err = aql_vm_unmap(gpu->device, memory->address, memory->size);

	/* A GPU that is lost reaches nothing, and the runtime must be able to shut down. */
	if (err && err != -EIO && err != -ENODEV)
		return err;
	memory->bound[gpu->index] = false;
	return 0;
}

static void release(struct allocation *memory)
{
	for_each_gpu(gpu) {
		if (memory->handles[gpu->index])
			aql_gem_close(gpu->device, memory->handles[gpu->index]);
	}
	free(memory);
}

static int publish(struct allocation *memory)
{
	void **node;
	int err = 0;

	pthread_mutex_lock(&lock);
	node = tsearch(memory, &allocations, compare);
	if (!node)
		err = -ENOMEM;
	else if (*node != memory)
		err = -EADDRINUSE;
	pthread_mutex_unlock(&lock);
	return err;
}

int memory_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *args)
{
	const struct gpu *gpu = gpu_by_id(args->gpu_id);
	struct allocation *memory;
	int err;

	if (!gpu || !args->va_addr || !PAGE_ALIGN(args->size))
		return -EINVAL;
	memory = calloc(1, sizeof(*memory));
	if (!memory)
		return -ENOMEM;

	memory->address = args->va_addr;
	memory->size = PAGE_ALIGN(args->size);
	if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE)
		memory->map_flags |= DRM_AQL_MAP_WRITE;
	if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE)
		memory->map_flags |= DRM_AQL_MAP_EXECUTE;
	if (args->flags & UNCACHED_FLAGS)
		memory->map_flags |= DRM_AQL_MAP_UNCACHED;

	err = choose_backing(memory, gpu, args) ?: publish(memory);
	if (err)
		release(memory);
	else
		args->handle = args->va_addr;
	return err;
}

int memory_free(struct kfd_ioctl_free_memory_of_gpu_args *args)
{
	struct allocation *memory;
	int err;

	pthread_mutex_lock(&lock);
	memory = find(args->handle);
	err = memory ? 0 : -EINVAL;
	for_each_gpu(gpu)
		err = err ?: unbind_from(memory, gpu);
	if (!err) {
		tdelete(memory, &allocations, compare);
		release(memory);
	}
	pthread_mutex_unlock(&lock);
	return err;
}

/* Goes on from GPU *@done of the caller's list, and leaves there how far it came. */
static int apply(int (*step)(struct allocation *, const struct gpu *), uint64_t handle,
		 const uint32_t *gpu_ids, uint32_t count, uint32_t *done)
{
	struct allocation *memory;
	int err;

	pthread_mutex_lock(&lock);
	memory = find(handle);
	err = memory ? 0 : -EINVAL;
	while (!err && *done < count) {
		const struct gpu *gpu = gpu_by_id(gpu_ids[*done]);

		err = gpu ? step(memory, gpu) : -EINVAL;
		*done += !err;
	}
	pthread_mutex_unlock(&lock);
	return err;
}

int memory_map(struct kfd_ioctl_map_memory_to_gpu_args *args)
{
	return apply(bind_to, args->handle, to_pointer(args->device_ids_array_ptr),
		     args->n_devices, &args->n_success);
}

int memory_unmap(struct kfd_ioctl_unmap_memory_from_gpu_args *args)
{
	return apply(unbind_from, args->handle, to_pointer(args->device_ids_array_ptr),
		     args->n_devices, &args->n_success);
}

void memory_forget_all(void)
{
	allocations = NULL;
	pthread_mutex_init(&lock, NULL);
}
