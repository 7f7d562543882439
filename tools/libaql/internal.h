/* SPDX-License-Identifier: MIT */
/* What the library's files share about devices, memory and signals. */
#ifndef LIBAQL_INTERNAL_H
#define LIBAQL_INTERNAL_H

#include <pthread.h>
#include <sys/queue.h>
#include <sys/types.h>

#include <libaql.h>

#include "error.h"

#define PAGE_BYTES	4096U
#define NS_PER_SECOND	INT64_C(1000000000)

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
	return (value + alignment - 1) & ~(alignment - 1);
}

struct aql_device {
	int fd;
	/* The process whose objects closing the descriptor would not end, or 0. */
	pid_t borrower;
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
	SLIST_HEAD(, signal_slab) signal_slabs;
	SLIST_HEAD(, aql_signal) free_signals;
};

/* Pages whose GPU address is reserved in the CPU's address space too. */
struct libaql_buffer {
	uint8_t *base;
	size_t size;
	/* What aql_free() takes: past the base for pinned memory that starts within a page. */
	void *pointer;
	/* Open only until the buffer is bound. */
	uint32_t handle;
};

/* Creates an unbound buffer. libaql_buffer_bind() must follow. */
int libaql_buffer_create(struct aql_device *device, size_t size, unsigned int flags,
			 struct libaql_buffer *buffer);
/* Applies @ops and hands the buffer to aql_free(), or releases it on failure. */
int libaql_buffer_bind(struct aql_device *device, const struct libaql_buffer *buffer,
		       const struct drm_aql_bind_op *ops, uint32_t count);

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

/* In &aql_signal.queue_id: launched on more than one queue, so a wait names none. */
#define SIGNAL_MANY_QUEUES	UINT32_MAX

struct aql_signal {
	struct aql_device *device;
	struct aql_amd_signal *amd;
	/* 0 while the signal is free. */
	uint32_t id;
	/* Atomic. The queue that is to complete it, or 0. */
	uint32_t queue_id;
	SLIST_ENTRY(aql_signal) free_link;
};

void libaql_signal_note_queue(struct aql_signal *signal, uint32_t queue_id);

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
 * The steps of aql_device_close(). They free the library's side, and with @shared
 * also end the kernel's side, since other descriptors keep the file open.
 */
void libaql_queues_release(struct aql_device *device, bool shared);
void libaql_event_rings_release(struct aql_device *device, bool shared);
void libaql_signals_release(struct aql_device *device, bool shared);
void libaql_buffers_release(struct aql_device *device, bool shared);

#endif /* LIBAQL_INTERNAL_H */
