/* SPDX-License-Identifier: MIT */
/* KFD's allocations. A handle is the allocation's GPU address, if no other has it, or else odd. */
#ifndef KFD_MEMORY_H
#define KFD_MEMORY_H

#include <linux/kfd_ioctl.h>

#include "gpu.h"

/*
 * A program maps a buffer through its own descriptor of the render node, but the buffer belongs to
 * the layer's. So the mmap offset that the program gets has a mark, which no other file's would
 * have, and the GPU's id. The layer's mmap() goes by those. DRM's own offsets take 41 bits.
 */
#define MEMORY_OFFSET_MARK	0x4a51ULL
#define MEMORY_MARK_SHIFT	48
#define MEMORY_GPU_SHIFT	43

static inline uint64_t memory_mark_offset(const struct gpu *gpu, uint64_t offset)
{
	return MEMORY_OFFSET_MARK << MEMORY_MARK_SHIFT | (uint64_t)gpu->id << MEMORY_GPU_SHIFT |
	       offset;
}

/* Undoes memory_mark_offset(). Returns false for an offset without the mark. */
static inline bool memory_unmark_offset(uint64_t marked, uint32_t *gpu_id, uint64_t *offset)
{
	*gpu_id = marked % (1ULL << MEMORY_MARK_SHIFT) >> MEMORY_GPU_SHIFT;
	*offset = marked % (1ULL << MEMORY_GPU_SHIFT);
	return marked >> MEMORY_MARK_SHIFT == MEMORY_OFFSET_MARK;
}

/* In an mmap offset of /dev/kfd, this asks for the GPU's flush page and not its doorbells. */
#define MEMORY_FLUSH_PAGE_TAG	(1ULL << 31)

int memory_allocate(void *arg);
int memory_free(void *arg);
int memory_map(void *arg);
int memory_unmap(void *arg);

/* A buffer from handle_import(), and where and how the runtime will bind it. */
struct memory_import {
	const struct gpu *gpu;
	struct drm_aql_gem_info info;
	uint64_t address;
	uint32_t map_flags;
};

/* Makes an allocation of an import, whose GEM handle it takes over even if it fails. */
int memory_adopt(const struct memory_import *import, __u64 *handle);
/* Returns a new descriptor of the allocation's dma-buf, or a negative errno. */
int memory_export(uint64_t handle);

/* What another process is told of an allocation. */
struct memory_offer {
	uint32_t map_flags;
	/* Passed from the exporter's runtime to the importer's. */
	uint32_t runtime_flags;
};

/* Gives an allocation a random @secret, by which it can be exported until it is freed. */
int memory_offer(uint64_t handle, uint32_t runtime_flags, uint64_t *secret);
int memory_export_offer(uint64_t secret, struct memory_offer *offer);

/* Gives the address of an allocation of at least @bytes, which can then no longer be freed. */
int memory_keep(uint64_t handle, uint64_t bytes, uint64_t *address);
/* Whether @gpu has an allocation mapped at @address. */
bool memory_is_mapped(const struct gpu *gpu, uint64_t address);
struct kfd_memory_exception_failure memory_explain_fault(const struct gpu *gpu,
							 const struct drm_aql_vm_status *fault);

/* A wave-save area's header says where its queue's errors go. All zero in VRAM, or for none. */
struct kfd_context_save_area_header memory_save_area_header(uint64_t address);

#endif
