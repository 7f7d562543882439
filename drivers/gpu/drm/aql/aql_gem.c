// SPDX-License-Identifier: GPL-2.0-only
/* Buffer objects in VRAM and system memory, and the CPU's mappings of them. */

#include <linux/bsearch.h>
#include <linux/pagemap.h>

#include <drm/drm_file.h>
#include <drm/drm_print.h>

#include "aql_compat.h"
#include "aql_device.h"
#include "aql_drm.h"
#include "aql_gem.h"
#include "aql_mmap.h"

#define AQL_FAULT_AROUND_BYTES	SZ_256K

static_assert(PAGE_SIZE == AQL_HW_PAGE_SIZE);
static_assert(!IS_ENABLED(CONFIG_HIGHMEM));

struct aql_bo_owner *aql_bo_owner_create(struct aql_device *adev, struct drm_file *file, u32 epoch)
{
	struct aql_bo_owner *owner = kzalloc_obj(*owner, GFP_KERNEL_ACCOUNT);

	if (owner) {
		kref_init(&owner->ref);
		owner->adev = adev;
		owner->file = file;
		owner->epoch = epoch;
	}
	return owner;
}

static void aql_bo_owner_free(struct kref *ref)
{
	kfree(container_of(ref, struct aql_bo_owner, ref));
}

void aql_bo_owner_put(struct aql_bo_owner *owner)
{
	kref_put(&owner->ref, aql_bo_owner_free);
}

void aql_bo_owner_print(struct aql_bo_owner *owner, struct drm_printer *p)
{
	static const char * const regions[] = {
		[AQL_BO_SYSTEM] = "system", [AQL_BO_VRAM] = "vram", [AQL_BO_USERPTR] = "userptr",
		[AQL_BO_IMPORT] = "imported",
	};
	int kind;

	for (kind = 0; kind < AQL_BO_KINDS; kind++) {
		u64 bytes = atomic64_read(&owner->bytes[kind]);
		struct drm_memory_stats stats = { .private = bytes, .resident = bytes };

		drm_print_memory_stats(p, &stats, DRM_GEM_OBJECT_RESIDENT, regions[kind]);
	}
}

/* Gives the card addresses for &aql_bo.pages. */
int aql_bo_map_dma(struct aql_bo *bo)
{
	bo->dma = aql_dma_map(bo->owner->adev, bo->pages, bo->base.size, bo->read_only);
	return PTR_ERR_OR_ZERO(bo->dma);
}

static int aql_extent_compare(const void *key, const void *element)
{
	const struct aql_extent *extent = element;
	u64 offset = *(const u64 *)key;

	return offset < extent->offset ? -1 : offset - extent->offset >= extent->size;
}

static u64 aql_bo_vram_offset(const struct aql_bo *bo, u64 offset)
{
	const struct aql_extent *extent = bsearch(&offset, bo->vram.extents, bo->vram.count,
						  sizeof(*extent), aql_extent_compare);

	return extent->address + offset - extent->offset;
}

/* Reads whole words from within one page. Others may be writing them. */
int aql_bo_read(struct aql_bo *bo, u64 offset, void *buffer, size_t size)
{
	struct aql_device *adev = bo->owner->adev;
	struct aql_access access;

	if (bo->kind != AQL_BO_VRAM) {
		memcpy(buffer, aql_bo_address(bo, offset), size);
		return 0;
	}

	if (!aql_device_enter(adev, bo->owner->epoch, &access))
		return aql_device_error(adev);
	aql_gmc_read_vram(adev->hw, aql_bo_vram_offset(bo, offset), buffer, size);
	aql_device_exit(adev, &access);
	return 0;
}

static vm_fault_t aql_bo_insert_page(struct aql_bo *bo, struct vm_area_struct *vma,
				     unsigned long address, pgoff_t page)
{
	phys_addr_t bus;

	if (bo->kind != AQL_BO_VRAM)
		return vmf_insert_pfn(vma, address, page_to_pfn(bo->pages[page]));

	bus = bo->owner->adev->info.vram_bus + aql_bo_vram_offset(bo, PFN_PHYS(page));
	return vmf_insert_pfn_prot(vma, address, PHYS_PFN(bus),
				   pgprot_decrypted(pgprot_writecombine(vma->vm_page_prot)));
}

static vm_fault_t aql_bo_insert_pages(struct aql_bo *bo, struct vm_fault *vmf)
{
	unsigned long end = min(vmf->vma->vm_end, vmf->address + AQL_FAULT_AROUND_BYTES);
	unsigned long address = vmf->address;
	pgoff_t page = aql_mmap_page(vmf);
	vm_fault_t ret;

	ret = aql_bo_insert_page(bo, vmf->vma, address, page);
	while (ret == VM_FAULT_NOPAGE && (address += PAGE_SIZE) < end)
		if (aql_bo_insert_page(bo, vmf->vma, address, ++page) != ret)
			break;
	return ret;
}

/* A program that is using VRAM when the card goes learns of that from its next call. */
static vm_fault_t aql_bo_insert_blank(struct aql_bo *bo, struct vm_fault *vmf)
{
	if (!READ_ONCE(bo->blank)) {
		struct page *page = alloc_page(GFP_KERNEL_ACCOUNT | __GFP_ZERO);

		if (!page)
			return VM_FAULT_OOM;
		if (cmpxchg(&bo->blank, NULL, page))
			__free_page(page);
	}
	return vmf_insert_pfn(vmf->vma, vmf->address, page_to_pfn(bo->blank));
}

static vm_fault_t aql_bo_fault(struct vm_fault *vmf)
{
	struct aql_bo *bo = to_aql_bo(vmf->vma->vm_private_data);
	struct aql_device *adev = bo->owner->adev;
	struct aql_access access;
	vm_fault_t ret;

	if (!bo->cpu_access)
		return VM_FAULT_SIGBUS;
	if (bo->kind != AQL_BO_VRAM)
		return aql_bo_insert_pages(bo, vmf);
	if (!aql_device_enter(adev, bo->owner->epoch, &access))
		return aql_bo_insert_blank(bo, vmf);

	ret = aql_bo_insert_pages(bo, vmf);
	aql_device_exit(adev, &access);
	return ret;
}

static const struct vm_operations_struct aql_bo_vm_ops = {
	.fault = aql_bo_fault,
	.open = drm_gem_vm_open,
	.close = drm_gem_vm_close,
};

/* Also undoes a creation that failed half way. */
static void aql_bo_free(struct drm_gem_object *obj)
{
	struct aql_bo *bo = to_aql_bo(obj);

	aql_dma_unmap(bo->dma);
	if (bo->put_pages)
		bo->put_pages(bo);
	if (bo->vram.count)
		aql_vram_free(&bo->vram);
	if (bo->blank)
		__free_page(bo->blank);

	atomic64_sub(obj->size, &bo->owner->bytes[bo->kind]);
	aql_bo_owner_put(bo->owner);
	drm_gem_object_release(obj);
	kfree(bo);
}

static const struct drm_gem_object_funcs aql_bo_funcs = {
	.free = aql_bo_free,
	.mmap = aql_mmap_prepare,
	.vm_ops = &aql_bo_vm_ops,
};

/* An object with no memory yet. */
struct aql_bo *aql_bo_alloc(struct aql_bo_owner *owner, enum aql_bo_kind kind, u64 size)
{
	struct aql_bo *bo;
	int err = 0;

	if (kind != AQL_BO_VRAM && PFN_DOWN(size) > min_t(u64, totalram_pages(), INT_MAX / 8))
		return ERR_PTR(-ENOMEM);

	bo = kzalloc_obj(*bo, GFP_KERNEL_ACCOUNT);
	if (!bo)
		return ERR_PTR(-ENOMEM);

	kref_get(&owner->ref);
	atomic64_add(size, &owner->bytes[kind]);
	bo->owner = owner;
	bo->kind = kind;
	bo->base.funcs = &aql_bo_funcs;
	INIT_LIST_HEAD(&bo->mappings);

	if (kind == AQL_BO_SYSTEM)
		err = drm_gem_object_init(&owner->adev->drm, &bo->base, size);
	else
		drm_gem_private_object_init(&owner->adev->drm, &bo->base, size);
	if (err) {
		aql_bo_put(bo);
		/* That is shmem's word for an inode that could not be allocated. */
		return ERR_PTR(err == -ENOSPC ? -ENOMEM : err);
	}
	return bo;
}

static void aql_bo_put_system(struct aql_bo *bo)
{
	drm_gem_put_pages(&bo->base, bo->pages, false, false);
}

static int aql_bo_get_system(struct aql_bo *bo)
{
	struct page **pages;

	/* Not movable, as the pages stay pinned; and too large a request just fails. */
	mapping_set_gfp_mask(bo->base.filp->f_mapping,
			     GFP_HIGHUSER | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	pages = drm_gem_get_pages(&bo->base);
	if (IS_ERR(pages))
		return -ENOMEM;

	bo->pages = pages;
	bo->put_pages = aql_bo_put_system;
	return aql_bo_map_dma(bo);
}

static int aql_bo_get_vram(struct aql_bo *bo, enum aql_vram_use use)
{
	struct aql_device *adev = bo->owner->adev;
	int err;

	err = aql_vram_alloc(adev, &bo->vram, bo->base.size, use);
	if (err)
		return err;

	return aql_vram_clear(adev, &bo->vram, bo->owner->epoch);
}

/* A buffer of zeros. */
struct aql_bo *aql_bo_create(struct aql_bo_owner *owner, enum aql_bo_kind kind, u64 size,
			     enum aql_vram_use use)
{
	struct aql_bo *bo = aql_bo_alloc(owner, kind, size);
	int err;

	if (IS_ERR(bo))
		return bo;

	bo->cpu_access = use != AQL_VRAM_GPU || kind == AQL_BO_SYSTEM;
	err = kind == AQL_BO_VRAM ? aql_bo_get_vram(bo, use) : aql_bo_get_system(bo);
	if (err) {
		aql_bo_put(bo);
		return ERR_PTR(err);
	}
	return bo;
}

int aql_gem_create(struct aql_bo_owner *owner, struct drm_aql_gem_create *args)
{
	bool vram = args->placement == DRM_AQL_PLACEMENT_VRAM;
	struct aql_bo *bo;
	int err;

	if (args->flags & ~DRM_AQL_GEM_CPU_ACCESS || args->pad || !args->size ||
	    !PAGE_ALIGNED(args->size) || (!vram && args->placement != DRM_AQL_PLACEMENT_SYSTEM))
		return -EINVAL;

	bo = aql_bo_create(owner, vram ? AQL_BO_VRAM : AQL_BO_SYSTEM, args->size,
			   args->flags & DRM_AQL_GEM_CPU_ACCESS ? AQL_VRAM_CPU : AQL_VRAM_GPU);
	if (IS_ERR(bo))
		return PTR_ERR(bo);

	err = drm_gem_create_mmap_offset(&bo->base) ?:
	      drm_gem_handle_create(owner->file, &bo->base, &args->handle);
	if (!err)
		args->mmap_offset = drm_vma_node_offset_addr(&bo->base.vma_node);
	aql_bo_put(bo);
	return err;
}
