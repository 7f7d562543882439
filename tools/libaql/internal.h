/* SPDX-License-Identifier: MIT */
/*
 * What the library's files share about devices, memory and signals.
 *
 * Calls between the files run downward only, which "make check" verifies. From the top:
 *
 *   opening and closing	device, nodes
 *   modules			module, image, lifetime; and the parser: code, bundle, elf, metadata
 *   launches			shapes, launch, packet
 *   queues			see queue.h
 *   signals			watch, event_ring, wait, signal, completion
 *   memory			memory
 *   the driver's interface	raw_queue, raw_signal, raw_ring, vm, query
 *   plumbing			ioctl, text, sized, deadline, error
 */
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

#define DRIVER_NAME	"aql"
#define NODE_PATH_BYTES	64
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

	/* Guards the fields below. No lock is taken inside it, and no wait for the GPU is made. */
	pthread_mutex_t lock;
	/* A tsearch() tree of struct libaql_buffer. */
	void *buffers;
	uint8_t *doorbells;
	struct aql_queue *default_queue;
	LIST_HEAD(, aql_queue) queues;
	LIST_HEAD(, aql_module) modules;
	/*
	 * Calls into the loader, set by the first load. A program that is linked statically and
	 * loads no module then needs none of the loader's libraries.
	 */
	void (*release_modules)(struct aql_device *device);
	/* Needs the lock. The name of the loaded kernel with that descriptor, or NULL. */
	const char *(*kernel_name)(const struct aql_device *device, uint64_t kernel_object);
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

/* The id of the queue whose stopping is to fail a wait for @when, or 0. */
uint32_t libaql_condition_queue(const struct aql_condition *when);
/* Fails if @when asks for a value that a skipped packet keeps the signal above. */
int libaql_condition_check(const struct aql_condition *when);

struct aql_event_ring {
	struct aql_device *device;
	LIST_ENTRY(aql_event_ring) link;
	struct drm_aql_event_ring *shared;
	uint64_t overflows_seen;
	uint32_t entries;
	uint32_t id;
};

static inline uint64_t libaql_read_index(const struct aql_amd_queue *amd)
{
	/* Pairs with the command processor, which is done with a slot before it moves this. */
	return __atomic_load_n(&amd->read_dispatch_id, __ATOMIC_ACQUIRE);
}

/* Sleeps for a fraction of the time that the caller has waited so far, from 20 us to 20 ms. */
void libaql_nap(int64_t waited_ns);

/* Fills in the device's info and limits. */
int libaql_query_constants(struct aql_device *device);

/* These three make an ioctl and leave the error text alone, so they also serve in unwinding. */
int libaql_ioctl(const struct aql_device *device, unsigned long request, void *arg);
int libaql_ioctl_sized(const struct aql_device *device, unsigned long request, void *arg,
		       size_t size);
int libaql_destroy(const struct aql_device *device, unsigned long request, uint32_t id);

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
