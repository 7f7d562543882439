// SPDX-License-Identifier: MIT
/*
 * Memory with one address for CPU and GPU. The CPU's address space is the only
 * allocator: a range that mmap() hands out is almost always free on the GPU too.
 * It is not if another process shares the file, or if the caller has bound
 * something there itself. The bind is then refused, and the buffer moves.
 */
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "internal.h"

/* The GPU maps this much with one entry, if the address is aligned to it. */
#define HUGE_PAGE_BYTES	(2U << 20)

/* After a collision, buffers go to a random place in this range, which mmap() seldom uses. */
#define SPARE_RANGE_START	(UINT64_C(1) << 44)
#define SPARE_RANGE_BYTES	(UINT64_C(1) << 45)
#define MAX_PLACEMENTS		16

#define VRAM_FLAGS	(AQL_MEMORY_VRAM | AQL_MEMORY_GPU_ONLY)
#define ACCESS_FLAGS	(AQL_MEMORY_SHARED | AQL_MEMORY_EXECUTE | AQL_MEMORY_READ_ONLY)

static int compare_buffers(const void *a, const void *b)
{
	uintptr_t left = (uintptr_t)((const struct libaql_buffer *)a)->pointer;
	uintptr_t right = (uintptr_t)((const struct libaql_buffer *)b)->pointer;

	return (left > right) - (left < right);
}

static int check_request(size_t size, unsigned int flags, unsigned int known)
{
	if (flags & ~known)
		return libaql_fail(-EINVAL, "memory flags %#x do not apply here", flags & ~known);
	if (!size)
		return libaql_fail(-EINVAL, "a buffer needs at least 1 byte");
	if (size > SIZE_MAX / 2)
		return libaql_fail(-ENOMEM, "no address space holds %zu bytes", size);
	return 0;
}

static int no_addresses(size_t size)
{
	int error = libaql_errno();

	return libaql_fail(error, "cannot map %zu bytes: %s", size, strerror(-error));
}

static void *next_hint(struct aql_device *device, size_t size)
{
	if (!__atomic_load_n(&device->address_hint, __ATOMIC_RELAXED))
		return NULL;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): mmap() takes its hint as a pointer. */
	return (void *)__atomic_fetch_add(&device->address_hint, size, __ATOMIC_RELAXED);
}

static void move_hint(struct aql_device *device)
{
	uint64_t page = arc4random_uniform(SPARE_RANGE_BYTES / HUGE_PAGE_BYTES);

	__atomic_store_n(&device->address_hint, SPARE_RANGE_START + page * HUGE_PAGE_BYTES,
			 __ATOMIC_RELAXED);
}

/* Sets aside inaccessible CPU addresses for the buffer. */
static int reserve_addresses(struct aql_device *device, struct libaql_buffer *buffer)
{
	size_t alignment = buffer->size >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : PAGE_BYTES;
	size_t slack = alignment - PAGE_BYTES, head;
	uint8_t *start = mmap(next_hint(device, buffer->size + slack), buffer->size + slack,
			      PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (start == MAP_FAILED)
		return no_addresses(buffer->size);
	head = align_up((uintptr_t)start, alignment) - (uintptr_t)start;
	if (head)
		munmap(start, head);
	if (slack > head)
		munmap(start + head + buffer->size, slack - head);
	buffer->base = start + head;
	return 0;
}

static int map_for_cpu(struct aql_device *device, struct libaql_buffer *buffer, uint64_t offset)
{
	bool reserved = buffer->size >= HUGE_PAGE_BYTES;
	int error = reserved ? reserve_addresses(device, buffer) : 0;
	void *base;

	if (error)
		return error;
	base = mmap(reserved ? buffer->base : next_hint(device, buffer->size), buffer->size,
		    PROT_READ | PROT_WRITE, MAP_SHARED | (reserved ? MAP_FIXED : 0), device->fd,
		    (off_t)offset);
	if (base == MAP_FAILED) {
		error = no_addresses(buffer->size);
		if (reserved)
			munmap(buffer->base, buffer->size);
		return error;
	}
	buffer->base = base;
	return 0;
}

static int track(struct aql_device *device, const struct libaql_buffer *buffer)
{
	struct libaql_buffer *copy = malloc(sizeof(*copy));
	void *node;

	if (!copy)
		return libaql_no_memory();
	*copy = *buffer;
	pthread_mutex_lock(&device->lock);
	node = tsearch(copy, &device->buffers, compare_buffers);
	pthread_mutex_unlock(&device->lock);
	if (!node) {
		free(copy);
		return libaql_no_memory();
	}
	return 0;
}

/* Gives the buffer an address and binds it there. With an @mmap_offset, the CPU maps it too. */
static int try_place(struct aql_device *device, struct libaql_buffer *buffer, unsigned int flags,
		     const uint64_t *mmap_offset)
{
	uint32_t access = (flags & AQL_MEMORY_READ_ONLY ? 0 : DRM_AQL_MAP_WRITE) |
			  (flags & AQL_MEMORY_EXECUTE ? DRM_AQL_MAP_EXECUTE : 0) |
			  (flags & AQL_MEMORY_SHARED ? DRM_AQL_MAP_UNCACHED : 0);
	int error = mmap_offset ? map_for_cpu(device, buffer, *mmap_offset) :
				  reserve_addresses(device, buffer);

	if (error)
		return error;
	error = aql_vm_map(device, (uintptr_t)buffer->base, buffer->size, buffer->handle, 0,
			   access | DRM_AQL_MAP_NO_REPLACE);
	if (error)
		munmap(buffer->base, buffer->size);
	return error;
}

/* Binds the buffer and hands it to aql_free(), which will know it by byte @head. */
static int place(struct aql_device *device, struct libaql_buffer *buffer, unsigned int flags,
		 const uint64_t *mmap_offset, size_t head)
{
	int error = try_place(device, buffer, flags, mmap_offset);

	for (int tries = 1; error == -EEXIST && tries < MAX_PLACEMENTS; tries++) {
		move_hint(device);
		error = try_place(device, buffer, flags, mmap_offset);
	}
	if (error)
		return error;

	buffer->pointer = buffer->base + head;
	error = track(device, buffer);
	if (error) {
		aql_vm_unmap(device, (uintptr_t)buffer->base, buffer->size);
		munmap(buffer->base, buffer->size);
	}
	return error;
}

int libaql_buffer_create(struct aql_device *device, size_t size, unsigned int flags,
			 struct libaql_buffer *buffer)
{
	bool vram = flags & VRAM_FLAGS, hidden = flags & AQL_MEMORY_GPU_ONLY;
	uint64_t offset;
	int error;

	*buffer = (struct libaql_buffer){ .size = align_up(size, PAGE_BYTES) };
	error = libaql_gem_create(device, buffer->size,
				  vram ? DRM_AQL_PLACEMENT_VRAM : DRM_AQL_PLACEMENT_SYSTEM,
				  vram && !hidden ? DRM_AQL_GEM_CPU_ACCESS : 0, &buffer->handle,
				  &offset);
	if (error)
		return error;
	error = place(device, buffer, flags, hidden ? NULL : &offset, 0);
	if (error)
		aql_gem_close(device, buffer->handle);
	return error;
}

/* Needs the device's lock. */
static struct libaql_buffer *find_buffer(struct aql_device *device, void *pointer)
{
	struct libaql_buffer key = { .pointer = pointer };
	void *node = tfind(&key, &device->buffers, compare_buffers);

	return node ? *(struct libaql_buffer **)node : NULL;
}

void libaql_buffer_expose(struct aql_device *device, void *base)
{
	struct libaql_buffer *buffer;

	pthread_mutex_lock(&device->lock);
	buffer = find_buffer(device, base);
	if (buffer && !buffer->cpu_vram) {
		buffer->cpu_vram = true;
		libaql_count_cpu_vram(1);
	}
	pthread_mutex_unlock(&device->lock);
}

int aql_alloc(struct aql_device *device, size_t size, unsigned int flags, void *pointer)
{
	struct libaql_buffer buffer;
	int error = check_request(size, flags, VRAM_FLAGS | ACCESS_FLAGS) ?:
		    libaql_buffer_create(device, size, flags, &buffer);

	if (error)
		return error;
	aql_gem_close(device, buffer.handle);
	if ((flags & VRAM_FLAGS) == AQL_MEMORY_VRAM)
		libaql_buffer_expose(device, buffer.base);
	memcpy(pointer, (const void *)&buffer.pointer, sizeof(buffer.pointer));
	return 0;
}

/*
 * Pinned memory gets addresses of its own. At the CPU's, two buffers that share a
 * page would share a binding, and freeing one would take it from the other.
 */
int aql_pin(struct aql_device *device, const void *memory, size_t size, unsigned int flags,
	    void *gpu_pointer)
{
	size_t head = (uintptr_t)memory % PAGE_BYTES;
	struct libaql_buffer buffer = { .size = align_up(head + size, PAGE_BYTES) };
	int error;

	error = check_request(size, flags, ACCESS_FLAGS) ?:
		aql_gem_userptr(device, (const char *)memory - head, buffer.size,
				flags & AQL_MEMORY_READ_ONLY ? DRM_AQL_USERPTR_READ_ONLY : 0,
				&buffer.handle);
	if (error)
		return error;
	error = place(device, &buffer, flags, NULL, head);
	aql_gem_close(device, buffer.handle);
	if (!error)
		memcpy(gpu_pointer, (const void *)&buffer.pointer, sizeof(buffer.pointer));
	return error;
}

static void release_buffer(void *entry)
{
	struct libaql_buffer *buffer = entry;

	if (buffer->cpu_vram)
		libaql_count_cpu_vram(-1);
	munmap(buffer->base, buffer->size);
	free(buffer);
}

/* Leaves the error text alone, which may be about the failure that the caller is undoing. */
static int unbind(struct aql_device *device, const struct libaql_buffer *buffer)
{
	struct drm_aql_bind_op op = {
		.type = DRM_AQL_BIND_UNMAP,
		.address = (uintptr_t)buffer->base,
		.size = buffer->size,
	};
	struct drm_aql_vm_bind bind = { .ops = (uintptr_t)&op, .count = 1, .stride = sizeof(op) };

	return libaql_ioctl(device, DRM_IOCTL_AQL_VM_BIND, &bind);
}

int aql_free(struct aql_device *device, void *pointer)
{
	struct libaql_buffer *buffer;
	int error;

	if (!pointer)
		return 0;
	error = libaql_check_process(device);
	if (error)
		return error;
	pthread_mutex_lock(&device->lock);
	buffer = find_buffer(device, pointer);
	pthread_mutex_unlock(&device->lock);
	if (!buffer)
		return libaql_fail(-ENOENT, "cannot free %p: it is no buffer of this device",
				   pointer);

	error = unbind(device, buffer);
	/* A file that is lost runs nothing more, so its addresses may be reused. */
	if (error && error != -EIO && error != -ENODEV)
		return libaql_fail_ioctl(device, 0, error, "cannot free %p", pointer);

	pthread_mutex_lock(&device->lock);
	tdelete(buffer, &device->buffers, compare_buffers);
	pthread_mutex_unlock(&device->lock);
	release_buffer(buffer);
	return 0;
}

static void unbind_node(const void *node, VISIT visit, void *device)
{
	const struct libaql_buffer *buffer = *(struct libaql_buffer *const *)node;

	if (visit == postorder || visit == leaf)
		unbind(device, buffer);
}

void libaql_buffers_release(struct aql_device *device)
{
	twalk_r(device->buffers, unbind_node, device);
	tdestroy(device->buffers, release_buffer);
}
