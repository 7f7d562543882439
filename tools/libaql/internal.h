/* SPDX-License-Identifier: MIT */
/* What the library's files share about devices, memory and signals. */
#ifndef LIBAQL_INTERNAL_H
#define LIBAQL_INTERNAL_H

#include <pthread.h>
#include <sys/queue.h>
#include <sys/types.h>

#define AQL_EXPLICIT_SIZES
#include <libaql.h>

#include "completion.h"
#include "error.h"
#include "sized.h"

#define PAGE_BYTES	4096U
#define NS_PER_SECOND	INT64_C(1000000000)

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
	return (value + alignment - 1) & ~(alignment - 1);
}

struct aql_device {
	int fd;
	/* True, in a page that fork() wipes. */
	bool *in_opener;
	/* Atomic. aql_gem_create() has made VRAM that the caller can map. */
	bool has_raw_cpu_vram;
	/* Atomic. Where to try the next buffer, or 0 to let mmap() choose. */
	uintptr_t address_hint;
	struct drm_aql_device_info info;
	struct drm_aql_limits limits;

	/* Guards the rest. Innermost, and never held across a wait for the GPU. */
	pthread_mutex_t lock;
	/* A tsearch() tree of struct libaql_buffer. */
	void *buffers;
	uint8_t *doorbells;
	struct aql_queue *default_queue;
	LIST_HEAD(, aql_queue) queues;
	LIST_HEAD(, aql_module) modules;
	/* Set by a load, so that a static link without one needs none of the loader's libraries. */
	void (*release_modules)(struct aql_device *device);
	LIST_HEAD(, aql_event_ring) event_rings;
	/* Newest first. Only grows, so it is read without the lock, in acquire order. */
	struct signal_slab *signal_slabs;
	SLIST_HEAD(, aql_signal) free_signals;
	/* Destroyed while a packet could still write to them. Oldest first. */
	STAILQ_HEAD(, aql_signal) retired_signals;
};

/*
 * A forked child has a copy of the library's records, but shares rings, signals and addresses with
 * its parent. Whatever it did with them would corrupt the parent's work. A lock may also have been
 * held at the fork, so this test comes before taking any.
 */
static inline bool libaql_is_inherited(const struct aql_device *device)
{
	return !*device->in_opener;
}

#define INHERITED_TEXT	"the device was opened before fork(), so the child must open its own"

static inline int libaql_check_process(const struct aql_device *device)
{
	return libaql_is_inherited(device) ? libaql_fail(-EPERM, INHERITED_TEXT) : 0;
}

/* Pages whose GPU address is reserved in the CPU's address space too. */
struct libaql_buffer {
	uint8_t *base;
	size_t size;
	/* What aql_free() takes: past the base for pinned memory that starts within a page. */
	void *pointer;
	/* Closed once the buffer is bound, as the binding keeps the pages. */
	uint32_t handle;
	/* The caller has a pointer into it, and it is VRAM. */
	bool cpu_vram;
};

/* As aql_alloc(), but describes the result in @buffer, whose handle the caller must close. */
int libaql_buffer_create(struct aql_device *device, size_t size, unsigned int flags,
			 struct libaql_buffer *buffer);
/* Notes that the caller has been given a pointer into the VRAM at @base. */
void libaql_buffer_expose(struct aql_device *device, void *base);

/* Counts the process's buffers of VRAM that the CPU may write at any time. */
void libaql_count_cpu_vram(int change);
/* If there are any, makes those writes visible to the GPU. */
int libaql_sync_cpu_vram(struct aql_device *device);
/* As aql_gem_create(), but leaves that count alone. */
int libaql_gem_create(struct aql_device *device, uint64_t size, uint32_t placement, uint32_t flags,
		      uint32_t *handle, uint64_t *mmap_offset);

/* An operation that binds @size bytes from @offset at the buffer's own address. */
static inline struct drm_aql_bind_op libaql_map_op(const struct libaql_buffer *buffer,
						   uint64_t offset, uint64_t size, uint32_t flags)
{
	return (struct drm_aql_bind_op){
		.type = DRM_AQL_BIND_MAP,
		.flags = flags,
		.address = (uintptr_t)buffer->base + offset,
		.size = size,
		.offset = offset,
		.handle = buffer->handle,
	};
}

struct aql_signal {
	struct aql_device *device;
	struct aql_amd_signal *amd;
	/* 0 while the signal is free. */
	uint32_t id;
	struct completion completion;
	SLIST_ENTRY(aql_signal) free_link;
	STAILQ_ENTRY(aql_signal) retired_link;
};

/* The signal that a packet's field names, or NULL if it is none of this device's. */
struct aql_signal *libaql_signal_find(const struct aql_device *device, uint64_t handle);

/* An ioctl that leaves the error text alone. */
int libaql_ioctl(const struct aql_device *device, unsigned long request, void *arg);
/* Destroys an object in the kernel, for callers that have no way to report a failure. */
void libaql_destroy(const struct aql_device *device, unsigned long request, uint32_t id);

/*
 * Sets the error text to what was tried and what the driver means by @error. For
 * a queue, or a lost file, it asks the kernel what happened. Returns @error.
 */
int libaql_fail_ioctl(const struct aql_device *device, uint32_t queue_id, int error,
		      const char *format, ...) __attribute__((format(printf, 4, 5)));

/*
 * The steps of aql_device_close(). They end the driver's objects too, as another descriptor may
 * keep the file open. In a forked child every ioctl is refused, so they only free its copies.
 */
void libaql_queues_release(struct aql_device *device);
void libaql_event_rings_release(struct aql_device *device);
void libaql_signals_release(struct aql_device *device);
void libaql_buffers_release(struct aql_device *device);

#endif /* LIBAQL_INTERNAL_H */
