/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_GEM_H
#define AQL_GEM_H

#include <linux/mm.h>

#include <drm/drm_gem.h>

#include "aql_dma.h"
#include "aql_vram.h"

struct aql_device;
struct aql_userptr;
struct drm_aql_gem_create;
struct drm_printer;

enum aql_bo_kind {
	AQL_BO_SYSTEM,
	AQL_BO_VRAM,
	AQL_BO_USERPTR,
	AQL_BO_IMPORT,
	AQL_BO_KINDS,
};

/* The file that buffers are made for. Counted, as a foreign mmap() can briefly hold one. */
struct aql_bo_owner {
	struct kref ref;
	struct aql_device *adev;
	struct drm_file *file;
	u32 epoch;
	atomic64_t bytes[AQL_BO_KINDS];
};

/**
 * struct aql_bo - A buffer. Its memory is there from creation, and only a user pointer's changes.
 * @base: The GEM object.
 * @owner: Its file.
 * @kind: Where the memory comes from.
 * @cpu_access: The CPU can reach it.
 * @read_only: It cannot be bound for writing.
 * @mappings: Where it is bound, under &aql_vm.lock.
 * @vram: With %AQL_BO_VRAM, the range.
 * @blank: Stands in for @vram in CPU mappings once that is gone. Set once.
 * @pages: With the other kinds, the memory.
 * @put_pages: Releases @pages.
 * @dma: Where the card finds @pages.
 * @userptr: With %AQL_BO_USERPTR, the range of the process that they come from.
 * @origin: With %AQL_BO_IMPORT, whose they are.
 */
struct aql_bo {
	struct drm_gem_object base;
	struct aql_bo_owner *owner;
	enum aql_bo_kind kind;
	bool cpu_access;
	bool read_only;
	struct list_head mappings;

	struct aql_vram_range vram;
	struct page *blank;

	struct page **pages;
	void (*put_pages)(struct aql_bo *bo);
	struct aql_dma *dma;
	struct aql_userptr *userptr;
	struct aql_bo *origin;
};

static inline struct aql_bo *to_aql_bo(struct drm_gem_object *obj)
{
	return container_of(obj, struct aql_bo, base);
}

static inline void aql_bo_put(struct aql_bo *bo)
{
	if (bo)
		drm_gem_object_put(&bo->base);
}

/* The kernel's address of a byte that is not in VRAM; good to the end of its page. */
static inline void *aql_bo_address(const struct aql_bo *bo, u64 offset)
{
	return page_address(bo->pages[offset >> PAGE_SHIFT]) + offset_in_page(offset);
}

struct aql_bo_owner *aql_bo_owner_create(struct aql_device *adev, struct drm_file *file, u32 epoch);
void aql_bo_owner_put(struct aql_bo_owner *owner);
void aql_bo_owner_print(struct aql_bo_owner *owner, struct drm_printer *p);

struct aql_bo *aql_bo_alloc(struct aql_bo_owner *owner, enum aql_bo_kind kind, u64 size);
int aql_bo_map_dma(struct aql_bo *bo);
struct aql_bo *aql_bo_create(struct aql_bo_owner *owner, enum aql_bo_kind kind, u64 size,
			     enum aql_vram_use use);
int aql_bo_read(struct aql_bo *bo, u64 offset, void *buffer, size_t size);

int aql_gem_create(struct aql_bo_owner *owner, struct drm_aql_gem_create *args);

#endif
