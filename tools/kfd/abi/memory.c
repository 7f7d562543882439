// SPDX-License-Identifier: MIT
#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "handle.h"
#include "memory.h"
#include "peer.h"
#include "process.h"
#include "svm.h"

#define UNCACHED_FLAGS	(KFD_IOC_ALLOC_MEM_FLAGS_COHERENT | KFD_IOC_ALLOC_MEM_FLAGS_UNCACHED | \
			 KFD_IOC_ALLOC_MEM_FLAGS_EXT_COHERENT)

enum backing {
	/* A buffer of its owner's file. Other GPUs import it, if they reach it. */
	BACKING_BUFFER,
	/* The program's pages, pinned by each GPU that maps them. */
	BACKING_PINNED,
	/* Mapped through /dev/kfd. Peers bind it by way of a page of the owner's VRAM. */
	BACKING_FLUSH_PAGE,
	/* Doorbells, which are mapped through /dev/kfd and no GPU reaches. */
	BACKING_NONE,
};

struct allocation {
	uint64_t handle;
	/* 0 if the runtime binds it through libdrm instead. */
	uint64_t address;
	uint64_t size;
	/* It appears a second time right after itself, for a ring that is read past its end. */
	bool doubled;
	/* It holds the events' mailboxes, and lasts as long as the process. */
	bool kept;
	enum backing backing;
	const struct gpu *owner;
	uint32_t placement;
	uint32_t gem_flags;
	uint64_t pinned_pointer;
	uint32_t map_flags;
	/* Set once it is offered to other processes. */
	uint64_t secret;
	uint32_t runtime_flags;
	/* Indexed by GPU, and guarded by the memory lock. */
	uint32_t handles[MAX_GPUS];
	bool bound[MAX_GPUS];
};

static int compare(const void *left, const void *right)
{
	const struct allocation *a = left, *b = right;

	return (a->handle > b->handle) - (a->handle < b->handle);
}

static int compare_secrets(const void *left, const void *right)
{
	const struct allocation *a = left, *b = right;

	return (a->secret > b->secret) - (a->secret < b->secret);
}

static uint64_t span_of(const struct allocation *memory)
{
	return memory->size << memory->doubled;
}

/* Ranges that overlap are equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct allocation *a = left, *b = right;

	return (a->address >= b->address + span_of(b)) - (b->address >= a->address + span_of(a));
}

/* The allocation that @gpu has mapped at @address, or NULL. */
static const struct allocation *find_mapped(const struct gpu *gpu, uint64_t address)
{
	const struct allocation key = { .address = address, .size = 1 };
	void **node = tfind(&key, &process.memory.by_range[gpu->index], compare_ranges);

	return node ? *node : NULL;
}

static struct allocation *find(uint64_t handle)
{
	const struct allocation key = { .handle = handle };
	void **node = tfind(&key, &process.memory.by_handle, compare);

	return node ? *node : NULL;
}

static int create_buffer(struct allocation *memory, const struct gpu *gpu, uint32_t placement,
			 __u64 *mmap_offset)
{
	uint64_t offset = 0;
	int err = aql_gem_create(gpu->device, memory->size, placement, memory->gem_flags,
				 &memory->handles[gpu->index], &offset);

	memory->backing = BACKING_BUFFER;
	memory->owner = gpu;
	memory->placement = placement;
	*mmap_offset = memory_mark_offset(gpu, offset);
	return err;
}

static int create_vram(struct allocation *memory, const struct gpu *gpu,
		       struct kfd_ioctl_alloc_memory_of_gpu_args *args)
{
	if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_PUBLIC)
		memory->gem_flags = DRM_AQL_GEM_CPU_ACCESS;
	if (memory->gem_flags && !gpu->large_bar) {
		gpu_report(gpu, "VRAM that the CPU can reach needs a BAR as large as VRAM");
		return -EINVAL;
	}
	return create_buffer(memory, gpu, DRM_AQL_PLACEMENT_VRAM, &args->mmap_offset);
}

static int take_user_pointer(struct allocation *memory, uint64_t pointer)
{
	memory->backing = BACKING_PINNED;
	memory->pinned_pointer = pointer;
	if (!pointer)
		return -EINVAL;
	/* This does nothing but fail where the range is misaligned, or part of it is not mapped. */
	if (msync(to_pointer(pointer), memory->size, MS_ASYNC))
		return errno == ENOMEM ? -EFAULT : -errno;
	return 0;
}

/* Of several kinds in the flags the first here counts, as in amdkfd. */
static int choose_backing(struct allocation *memory, const struct gpu *gpu,
			  struct kfd_ioctl_alloc_memory_of_gpu_args *args)
{
	if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM)
		return create_vram(memory, gpu, args);
	if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_GTT)
		return create_buffer(memory, gpu, DRM_AQL_PLACEMENT_SYSTEM, &args->mmap_offset);
	if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR)
		return take_user_pointer(memory, args->mmap_offset);

	memory->backing = BACKING_NONE;
	if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL)
		return args->size == DRM_AQL_DOORBELL_BYTES ? 0 : -EINVAL;
	if (!(args->flags & KFD_IOC_ALLOC_MEM_FLAGS_MMIO_REMAP) || args->size != PAGE_BYTES)
		return -EINVAL;
	memory->backing = BACKING_FLUSH_PAGE;
	memory->owner = gpu;
	memory->map_flags |= DRM_AQL_MAP_PEER_FLUSH;
	args->mmap_offset = gpu_kfd_offset(gpu) | MEMORY_FLUSH_PAGE_TAG;
	return 0;
}

static int pin(struct allocation *memory, const struct gpu *gpu)
{
	uint32_t flags = memory->map_flags & DRM_AQL_MAP_WRITE ? 0 : DRM_AQL_USERPTR_READ_ONLY;
	int err = aql_gem_userptr(gpu->device, to_pointer(memory->pinned_pointer), memory->size,
				  flags, &memory->handles[gpu->index]);

	if (err == -EDQUOT)
		process_report_quota(gpu);
	return err;
}

static int export(const struct allocation *memory)
{
	if (memory->backing != BACKING_BUFFER)
		return memory->backing == BACKING_PINNED ? -EPERM : -EINVAL;
	return handle_export(memory->owner, memory->handles[memory->owner->index]);
}

/* Gives @gpu a handle of the owner's buffer. For the flush page, that is made on first use. */
static int import(struct allocation *memory, const struct gpu *gpu)
{
	uint32_t *own = &memory->handles[memory->owner->index];
	struct drm_aql_gem_info info;
	uint64_t mmap_offset;
	int fd, err;

	err = *own ? 0 : aql_gem_create(memory->owner->device, PAGE_BYTES, DRM_AQL_PLACEMENT_VRAM,
					0, own, &mmap_offset);
	fd = err ?: handle_export(memory->owner, *own);
	if (fd < 0)
		return fd;
	err = handle_import(gpu, fd, &info);
	close(fd);
	if (!err)
		memory->handles[gpu->index] = info.handle;
	return err;
}

/* Whether mapping the allocation puts anything in the page tables of @gpu. */
static bool has_pages_for(const struct allocation *memory, const struct gpu *gpu)
{
	if (memory->backing == BACKING_FLUSH_PAGE)
		return peer_is_reached(memory->owner, gpu);
	return memory->backing != BACKING_NONE;
}

static int bind_pages(struct allocation *memory, const struct gpu *gpu)
{
	const uint32_t *handle = &memory->handles[gpu->index];
	int err = 0;

	if (!*handle)
		err = memory->backing == BACKING_PINNED ? pin(memory, gpu) : import(memory, gpu);
	err = err ?: aql_vm_map(gpu->device, memory->address, memory->size, *handle, 0,
				memory->map_flags);
	if (err || !memory->doubled)
		return err;

	err = aql_vm_map(gpu->device, memory->address + memory->size, memory->size, *handle, 0,
			 memory->map_flags);
	if (err)
		gpu_unbind(gpu, memory->address, memory->size);
	return err;
}

static int bind_to(struct allocation *memory, const struct gpu *gpu)
{
	void **mapped = &process.memory.by_range[gpu->index], **node;
	int err;

	if (memory->bound[gpu->index])
		return 0;
	node = tsearch(memory, mapped, compare_ranges);
	if (!node)
		return -ENOMEM;
	/* The driver would replace the other allocation's pages. */
	if (*node != memory)
		return -EINVAL;

	err = has_pages_for(memory, gpu) ? bind_pages(memory, gpu) : 0;
	if (err)
		tdelete(memory, mapped, compare_ranges);
	memory->bound[gpu->index] = !err;
	return err;
}

static int unbind_from(struct allocation *memory, const struct gpu *gpu)
{
	int err = memory->bound[gpu->index] ? 0 : -EINVAL;

	if (!err && has_pages_for(memory, gpu))
		err = gpu_unbind(gpu, memory->address, span_of(memory));
	if (err)
		return err;
	tdelete(memory, &process.memory.by_range[gpu->index], compare_ranges);
	memory->bound[gpu->index] = false;
	return 0;
}

static void release(struct allocation *memory)
{
	for_each_gpu(gpu) {
		if (memory->handles[gpu->index])
			handle_close(gpu, memory->handles[gpu->index]);
	}
	free(memory);
}

/* Adds @memory to the tree, in which other threads can then find it. */
static int publish(struct allocation *memory, __u64 *handle)
{
	void **node;

	pthread_mutex_lock(&process.memory.lock);
	memory->handle = memory->address && !find(memory->address) ? memory->address :
								     (uintptr_t)memory | 1;
	*handle = memory->handle;
	node = tsearch(memory, &process.memory.by_handle, compare);
	pthread_mutex_unlock(&process.memory.lock);
	return node ? 0 : -ENOMEM;
}

int memory_allocate(void *arg)
{
	struct kfd_ioctl_alloc_memory_of_gpu_args *args = arg;
	const struct gpu *gpu = process_find_gpu(args->gpu_id);
	const bool doubled = args->flags & KFD_IOC_ALLOC_MEM_FLAGS_AQL_QUEUE_MEM;
	const uint64_t size = PAGE_ALIGN(args->size >> doubled);
	struct allocation *memory;
	int err;

	if (!gpu || args->va_addr % PAGE_BYTES || !size || args->va_addr + args->size < args->size)
		return -EINVAL;
	memory = calloc(1, sizeof(*memory));
	if (!memory)
		return -ENOMEM;

	memory->address = args->va_addr;
	memory->size = size;
	memory->doubled = doubled;
	if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE)
		memory->map_flags |= DRM_AQL_MAP_WRITE;
	if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE)
		memory->map_flags |= DRM_AQL_MAP_EXECUTE;
	if (args->flags & UNCACHED_FLAGS)
		memory->map_flags |= DRM_AQL_MAP_UNCACHED;

	err = choose_backing(memory, gpu, args) ?: publish(memory, &args->handle);
	if (err)
		release(memory);
	return err;
}

int memory_adopt(const struct memory_import *import, __u64 *handle)
{
	struct allocation *memory = malloc(sizeof(*memory));
	int err;

	if (!memory) {
		handle_close(import->gpu, import->info.handle);
		return -ENOMEM;
	}

	*memory = (struct allocation){
		.address = import->address,
		.size = import->info.size,
		.backing = BACKING_BUFFER,
		.owner = import->gpu,
		.map_flags = import->map_flags,
	};
	memory->handles[import->gpu->index] = import->info.handle;
	err = import->address % PAGE_BYTES ? -EINVAL : publish(memory, handle);
	if (err)
		release(memory);
	return err;
}

int memory_export(uint64_t handle)
{
	const struct allocation *memory;
	int fd;

	pthread_mutex_lock(&process.memory.lock);
	memory = find(handle);
	fd = memory ? export(memory) : -EINVAL;
	pthread_mutex_unlock(&process.memory.lock);
	return fd;
}

static int give_secret(struct allocation *memory)
{
	void **node;

	do {
		arc4random_buf(&memory->secret, sizeof(memory->secret));
		memory->secret |= 1;
		node = tsearch(memory, &process.memory.by_secret, compare_secrets);
	} while (node && *node != memory);

	if (!node)
		memory->secret = 0;
	return node ? 0 : -ENOMEM;
}

int memory_offer(uint64_t handle, uint32_t runtime_flags, uint64_t *secret)
{
	struct allocation *memory;
	int err = -EINVAL;

	pthread_mutex_lock(&process.memory.lock);
	memory = find(handle);
	if (memory && memory->backing == BACKING_BUFFER) {
		err = memory->secret ? 0 : give_secret(memory);
		memory->runtime_flags = runtime_flags;
		*secret = memory->secret;
	}
	pthread_mutex_unlock(&process.memory.lock);
	return err;
}

int memory_export_offer(uint64_t secret, struct memory_offer *offer)
{
	const struct allocation key = { .secret = secret };
	int fd = -ENOENT;
	void **node;

	pthread_mutex_lock(&process.memory.lock);
	node = tfind(&key, &process.memory.by_secret, compare_secrets);
	if (node) {
		const struct allocation *memory = *node;

		*offer = (struct memory_offer){ memory->map_flags, memory->runtime_flags };
		fd = export(memory);
	}
	pthread_mutex_unlock(&process.memory.lock);
	return fd;
}

int memory_keep(uint64_t handle, uint64_t bytes, uint64_t *address)
{
	struct allocation *memory;
	int err = -EINVAL;

	pthread_mutex_lock(&process.memory.lock);
	memory = find(handle);
	if (memory && memory->address && memory->size >= bytes) {
		memory->kept = true;
		*address = memory->address;
		err = 0;
	}
	pthread_mutex_unlock(&process.memory.lock);
	return err;
}

static int check_unused(const struct allocation *memory)
{
	if (memory->kept)
		return -EPERM;
	return memchr(memory->bound, true, sizeof(memory->bound)) ? -EBUSY : 0;
}

int memory_free(void *arg)
{
	struct kfd_ioctl_free_memory_of_gpu_args *args = arg;
	struct allocation *memory;
	int err;

	pthread_mutex_lock(&process.memory.lock);
	memory = find(args->handle);
	err = memory ? check_unused(memory) : -EINVAL;
	if (!err) {
		tdelete(memory, &process.memory.by_handle, compare);
		tdelete(memory, &process.memory.by_secret, compare_secrets);
		release(memory);
	}
	pthread_mutex_unlock(&process.memory.lock);
	return err;
}

/* Runs @step for each listed GPU. *@done counts those that are done, so a retry skips them. */
static int apply(int (*step)(struct allocation *, const struct gpu *), uint64_t handle,
		 const uint32_t *gpu_ids, uint32_t count, uint32_t *done)
{
	struct allocation *memory;
	int err;

	if (!count || *done > count)
		return -EINVAL;
	if (!gpu_ids)
		return -EFAULT;

	pthread_mutex_lock(&process.memory.lock);
	memory = find(handle);
	/* That is amdkfd's error for an unknown handle here. */
	err = memory ? 0 : -ENOMEM;
	while (!err && *done < count) {
		const struct gpu *gpu = process_find_gpu(gpu_ids[*done]);

		err = gpu ? step(memory, gpu) : -EINVAL;
		*done += !err;
	}
	pthread_mutex_unlock(&process.memory.lock);
	return err;
}

int memory_map(void *arg)
{
	struct kfd_ioctl_map_memory_to_gpu_args *args = arg;

	return apply(bind_to, args->handle, to_pointer(args->device_ids_array_ptr),
		     args->n_devices, &args->n_success);
}

int memory_unmap(void *arg)
{
	struct kfd_ioctl_unmap_memory_from_gpu_args *args = arg;

	return apply(unbind_from, args->handle, to_pointer(args->device_ids_array_ptr),
		     args->n_devices, &args->n_success);
}

bool memory_is_mapped(const struct gpu *gpu, uint64_t address)
{
	bool mapped;

	pthread_mutex_lock(&process.memory.lock);
	mapped = find_mapped(gpu, address);
	pthread_mutex_unlock(&process.memory.lock);
	return mapped;
}

/* The driver gives the access, but not which permission it lacked. */
struct kfd_memory_exception_failure memory_explain_fault(const struct gpu *gpu,
							 const struct drm_aql_vm_status *fault)
{
	struct kfd_memory_exception_failure failure = {};
	const struct allocation *memory;

	pthread_mutex_lock(&process.memory.lock);
	memory = find_mapped(gpu, fault->fault_address);
	if (memory && has_pages_for(memory, gpu)) {
		failure.ReadOnly = fault->fault_access & DRM_AQL_FAULT_WRITE &&
				   !(memory->map_flags & DRM_AQL_MAP_WRITE);
		failure.NoExecute = fault->fault_access & DRM_AQL_FAULT_EXECUTE &&
				    !(memory->map_flags & DRM_AQL_MAP_EXECUTE);
	}
	pthread_mutex_unlock(&process.memory.lock);
	failure.NotPresent = !failure.ReadOnly && !failure.NoExecute;
	return failure;
}

struct kfd_context_save_area_header memory_save_area_header(uint64_t address)
{
	struct kfd_context_save_area_header header = {};
	const struct allocation *area;

	pthread_mutex_lock(&process.memory.lock);
	area = find(address);
	if (area && area->pinned_pointer)
		memcpy(&header, to_pointer(area->pinned_pointer), sizeof(header));
	else if (area && area->placement == DRM_AQL_PLACEMENT_SYSTEM)
		memcpy(&header, to_pointer(area->address), sizeof(header));
	pthread_mutex_unlock(&process.memory.lock);

	if (!area && svm_is_managed(address))
		memcpy(&header, to_pointer(address), sizeof(header));
	return header;
}
