// SPDX-License-Identifier: MIT
/*
 * Memory with one address for CPU and GPU. The CPU's address space is the only
 * allocator: whatever range mmap() hands out is free on the GPU too.
 */
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "internal.h"

/* The GPU maps this much with one entry, if the address is aligned to it. */
#define HUGE_PAGE_BYTES	(2U << 20)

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

/* Sets aside inaccessible CPU addresses for the buffer. */
static int reserve_addresses(struct libaql_buffer *buffer)
{
	size_t alignment = buffer->size >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : PAGE_BYTES;
	size_t slack = alignment - PAGE_BYTES, head;
	uint8_t *start = mmap(NULL, buffer->size + slack, PROT_NONE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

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
	int error = buffer->size >= HUGE_PAGE_BYTES ? reserve_addresses(buffer) : 0;
	void *base;

	if (error)
		return error;
	base = mmap(buffer->base, buffer->size, PROT_READ | PROT_WRITE,
		    MAP_SHARED | (buffer->base ? MAP_FIXED : 0), device->fd, (off_t)offset);
	if (base == MAP_FAILED) {
		error = no_addresses(buffer->size);
		if (buffer->base)
			munmap(buffer->base, buffer->size);
		return error;
	}
	buffer->base = base;
	return 0;
}

int libaql_buffer_create(struct aql_device *device, size_t size, unsigned int flags,
			 struct libaql_buffer *buffer)
{
	bool vram = flags & VRAM_FLAGS, hidden = flags & AQL_MEMORY_GPU_ONLY;
	uint64_t offset;
	int error;

	*buffer = (struct libaql_buffer){ .size = align_up(size, PAGE_BYTES) };
	error = aql_gem_create(device, buffer->size,
			       vram ? DRM_AQL_PLACEMENT_VRAM : DRM_AQL_PLACEMENT_SYSTEM,
			       vram && !hidden ? DRM_AQL_GEM_CPU_ACCESS : 0, &buffer->handle,
			       &offset);
	if (error)
		return error;
	error = hidden ? reserve_addresses(buffer) : map_for_cpu(device, buffer, offset);
	if (error)
		aql_gem_close(device, buffer->handle);
	buffer->pointer = buffer->base;
	return error;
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

int libaql_buffer_bind(struct aql_device *device, const struct libaql_buffer *buffer,
		       const struct drm_aql_bind_op *ops, uint32_t count)
{
	int error = aql_vm_bind(device, ops, count) ?: track(device, buffer);

	/* From here the binding keeps the pages. */
	aql_gem_close(device, buffer->handle);
	if (error) {
		/* Only a lack of memory can leave something bound. */
		if (error == -ENOMEM)
			aql_vm_unmap(device, (uintptr_t)buffer->base, buffer->size);
		munmap(buffer->base, buffer->size);
	}
	return error;
}

static int bind_whole(struct aql_device *device, const struct libaql_buffer *buffer,
		      unsigned int flags, void *result)
{
	uint32_t access = (flags & AQL_MEMORY_READ_ONLY ? 0 : DRM_AQL_MAP_WRITE) |
			  (flags & AQL_MEMORY_EXECUTE ? DRM_AQL_MAP_EXECUTE : 0) |
			  (flags & AQL_MEMORY_SHARED ? DRM_AQL_MAP_UNCACHED : 0);
	struct drm_aql_bind_op op = libaql_map_op(buffer, 0, buffer->size, access);
	int error = libaql_buffer_bind(device, buffer, &op, 1);

	if (!error)
		memcpy(result, (const void *)&buffer->pointer, sizeof(buffer->pointer));
	return error;
}

int aql_alloc(struct aql_device *device, size_t size, unsigned int flags, void *pointer)
{
	struct libaql_buffer buffer;

	return check_request(size, flags, VRAM_FLAGS | ACCESS_FLAGS) ?:
	       libaql_buffer_create(device, size, flags, &buffer) ?:
	       bind_whole(device, &buffer, flags, pointer);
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
	error = reserve_addresses(&buffer);
	if (error) {
		aql_gem_close(device, buffer.handle);
		return error;
	}
	buffer.pointer = buffer.base + head;
	return bind_whole(device, &buffer, flags, gpu_pointer);
}

static void release_buffer(void *entry)
{
	struct libaql_buffer *buffer = entry;

	munmap(buffer->base, buffer->size);
	free(buffer);
}

int aql_free(struct aql_device *device, void *pointer)
{
	struct libaql_buffer key = { .pointer = pointer }, *buffer;
	struct drm_aql_bind_op op = { .type = DRM_AQL_BIND_UNMAP };
	struct drm_aql_vm_bind bind = { .ops = (uintptr_t)&op, .count = 1, .stride = sizeof(op) };
	void *node;
	int error;

	if (!pointer)
		return 0;
	pthread_mutex_lock(&device->lock);
	node = tfind(&key, &device->buffers, compare_buffers);
	buffer = node ? *(struct libaql_buffer **)node : NULL;
	pthread_mutex_unlock(&device->lock);
	if (!buffer)
		return libaql_fail(-ENOENT, "cannot free %p: it is no buffer of this device",
				   pointer);

	op.address = (uintptr_t)buffer->base;
	op.size = buffer->size;
	error = libaql_ioctl(device, DRM_IOCTL_AQL_VM_BIND, &bind);
	/* A file that is lost runs nothing more, so its addresses may be reused. */
	if (error && error != -EIO && error != -ENODEV)
		return libaql_fail_ioctl(device, 0, error, "cannot free %p", pointer);

	pthread_mutex_lock(&device->lock);
	tdelete(&key, &device->buffers, compare_buffers);
	pthread_mutex_unlock(&device->lock);
	release_buffer(buffer);
	return 0;
}

static void unbind_node(const void *node, VISIT visit, void *device)
{
	const struct libaql_buffer *buffer = *(struct libaql_buffer *const *)node;

	if (visit == postorder || visit == leaf)
		aql_vm_unmap(device, (uintptr_t)buffer->base, buffer->size);
}

void libaql_buffers_release(struct aql_device *device, bool shared)
{
	if (shared)
		twalk_r(device->buffers, unbind_node, device);
	tdestroy(device->buffers, release_buffer);
}
