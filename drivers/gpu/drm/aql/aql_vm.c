// SPDX-License-Identifier: GPL-2.0-only
/* An address space: its page tables, what is where in it, and whether it is lost. */

#include "aql_bind.h"
#include "aql_compat.h"
#include "aql_device.h"
#include "aql_vm.h"
#include "hw/aql_pagetable.h"

static int aql_vm_alloc_table(void *data, struct aql_pagetable_page *page)
{
	struct aql_device *adev = data;
	struct aql_vram_range *range;
	int err;

	/* One mapping can need thousands, and a memory cgroup can make each take long. */
	if (aql_device_is_ending(adev))
		return aql_device_error(adev);

	range = kzalloc_obj(*range, GFP_KERNEL_ACCOUNT);
	if (!range)
		return -ENOMEM;

	err = aql_vram_alloc(adev, range, AQL_HW_PAGE_SIZE, AQL_VRAM_KERNEL);
	if (err) {
		kfree(range);
		return err;
	}

	page->offset = range->extents->address;
	page->cpu = adev->info.vram + page->offset;
	page->cookie = range;
	return 0;
}

static void aql_vm_free_table(void *data, struct aql_pagetable_page *page)
{
	aql_vram_free(page->cookie);
	kfree(page->cookie);
}

static void aql_vm_flush_table(void *data)
{
	struct aql_device *adev = data;

	aql_gmc_flush_hdp(adev->hw);
}

static const struct aql_pagetable_ops aql_vm_table_ops = {
	.flush = aql_vm_flush_table,
	.alloc = aql_vm_alloc_table,
	.free = aql_vm_free_table,
};

static struct aql_pagetable *aql_vm_create_table(struct aql_device *adev, u32 epoch)
{
	struct aql_pagetable *table;
	struct aql_access access;

	if (!aql_device_enter(adev, epoch, &access))
		return ERR_PTR(aql_device_error(adev));

	table = aql_pagetable_create(adev->info.vram_pte_base, &aql_vm_table_ops, adev);
	aql_device_exit(adev, &access);
	return table;
}

struct aql_vm *aql_vm_create(struct aql_device *adev, struct drm_file *file, u32 epoch, u32 pasid,
			     struct work_struct *lost_work)
{
	struct drm_gem_object *resv;
	int err = -ENOMEM;
	struct aql_vm *vm;

	vm = kzalloc_obj(*vm, GFP_KERNEL_ACCOUNT);
	if (!vm)
		return ERR_PTR(err);

	vm->owner = aql_bo_owner_create(adev, file, epoch);
	if (!vm->owner)
		goto err_free;

	/* drm_gpuvm insists on a reservation object; with no fences, it stays unused. */
	resv = drm_gpuvm_resv_object_alloc(&adev->drm);
	if (!resv)
		goto err_owner;

	vm->table = aql_vm_create_table(adev, epoch);
	if (IS_ERR(vm->table)) {
		err = PTR_ERR(vm->table);
		goto err_resv;
	}

	vm->context.adev = adev;
	vm->context.epoch = epoch;
	vm->context.domain = aql_domain_get_current();
	vm->context.config.pasid = pasid;
	vm->context.config.root = aql_pagetable_root(vm->table);
	init_rwsem(&vm->lock);
	INIT_LIST_HEAD(&vm->holds);
	aql_userptrs_init(vm);
	vm->lost_work = lost_work;
	spin_lock_init(&vm->status_lock);
	drm_gpuvm_init(&vm->base, "aql", 0, &adev->drm, resv, 0, AQL_VM_END, 0, 0,
		       &aql_bind_gpuvm_ops);
	drm_gem_object_put(resv);
	return vm;

err_resv:
	drm_gem_object_put(resv);
err_owner:
	aql_bo_owner_put(vm->owner);
err_free:
	kfree(vm);
	return ERR_PTR(err);
}

void aql_mapping_free(struct aql_mapping *mapping)
{
	drm_gem_object_put(mapping->base.gem.obj);
	kfree(mapping);
	cond_resched();
}

/* Its queues are gone. */
void aql_vm_destroy(struct aql_vm *vm)
{
	struct drm_gpuva *va, *next;

	disable_work_sync(&vm->context.resume_work);
	if (aql_vmid_release(&vm->context))
		aql_device_wait_halted(vm->context.adev, vm->context.epoch);

	drm_gpuvm_for_each_va_safe(va, next, &vm->base) {
		struct aql_mapping *mapping = container_of(va, struct aql_mapping, base);

		drm_gpuva_remove(va);
		list_del(&mapping->link);
		aql_mapping_free(mapping);
	}
	aql_pagetable_destroy(vm->table);
	aql_domain_put(&vm->context.domain);
	aql_bo_owner_put(vm->owner);
	drm_gpuvm_put(&vm->base);
}

/* Maps part of @bo with DRM_AQL_MAP_* @flags, or with no @bo unmaps. */
int aql_vm_write_table(struct aql_vm *vm, u64 address, u64 size, struct aql_bo *bo, u64 offset,
		       u32 flags)
{
	struct aql_device *adev = vm->context.adev;
	struct aql_access access;
	int err;

	lockdep_assert_held_write(&vm->lock);

	/* Tables of a past epoch will never be walked again, which is as good as unmapped. */
	if (!aql_device_enter(adev, vm->context.epoch, &access))
		return bo ? aql_device_error(adev) : 0;

	if (bo)
		err = aql_pagetable_map(vm->table, address, size,
					bo->dma ? bo->dma->extents : bo->vram.extents,
					bo->dma ? bo->dma->count : bo->vram.count, offset,
					(flags & DRM_AQL_MAP_WRITE ? AQL_PTE_WRITE : 0) |
					(flags & DRM_AQL_MAP_EXECUTE ? AQL_PTE_EXECUTE : 0) |
					(flags & DRM_AQL_MAP_UNCACHED ? AQL_PTE_UNCACHED : 0) |
					(bo->kind != AQL_BO_VRAM ? AQL_PTE_SYSTEM : 0));
	else
		err = aql_pagetable_unmap(vm->table, address, size);

	aql_device_exit(adev, &access);
	return err;
}

/*
 * Ends a change of the tables with AQL_FLUSH_* @what. Whether or not that works, the GPU
 * cannot reach what was unmapped once this returns. The caller holds no other lock.
 */
int aql_vm_flush_unlock(struct aql_vm *vm, unsigned int what)
{
	int err = what ? aql_vmid_flush(&vm->context, what) : 0;

	/* Otherwise they may still be walked, and go when the file does. */
	if (what && !err)
		aql_pagetable_reclaim(vm->table);
	up_write(&vm->lock);

	if (err)
		aql_device_wait_halted(vm->context.adev, vm->context.epoch);
	return err;
}

struct aql_mapping *aql_vm_find(struct aql_vm *vm, u64 address)
{
	struct drm_gpuva *va;

	lockdep_assert_held(&vm->lock);

	va = drm_gpuva_find_first(&vm->base, address, 1);
	return va ? container_of(va, struct aql_mapping, base) : NULL;
}

static u64 aql_mapping_offset(const struct aql_mapping *mapping, u64 address)
{
	return mapping->base.gem.offset + address - mapping->base.va.addr;
}

/* Reads whole words from within one page. */
int aql_vm_read(struct aql_vm *vm, u64 address, void *buffer, size_t size)
{
	struct aql_mapping *mapping = aql_vm_find(vm, address);

	if (!mapping || !IS_ALIGNED(address, sizeof(u32)) ||
	    offset_in_page(address) + size > PAGE_SIZE)
		return -ENXIO;

	return aql_bo_read(to_aql_bo(mapping->base.gem.obj), aql_mapping_offset(mapping, address),
			   buffer, size);
}

static int aql_vm_get_span(struct aql_vm *vm, u64 address, u64 size, u32 flags,
			   struct aql_span *span)
{
	struct aql_mapping *mapping = aql_vm_find(vm, address);
	struct aql_bo *bo;
	u64 offset;

	flags |= DRM_AQL_MAP_WRITE | DRM_AQL_MAP_UNCACHED;
	if (!mapping || (mapping->flags & flags) != flags ||
	    size > mapping->base.va.addr + mapping->base.va.range - address)
		return -ENXIO;

	bo = to_aql_bo(mapping->base.gem.obj);
	offset = aql_mapping_offset(mapping, address);
	if (bo->kind == AQL_BO_VRAM || !aql_userptr_is_present(bo, offset, size))
		return -ENXIO;

	drm_gem_object_get(&bo->base);
	aql_userptr_count_share(bo, offset, size, 1);
	*span = (struct aql_span){ bo, offset, size };
	return 0;
}

/* Lets the kernel reach a range of shared memory, until aql_span_put(). */
int aql_vm_share(struct aql_vm *vm, u64 address, u64 size, struct aql_span *span)
{
	aql_userptrs_sync(vm);
	guard(rwsem_read)(&vm->lock);
	return aql_vm_get_span(vm, address, size, 0, span);
}

/* Does nothing if @span was zeroed and never taken. */
void aql_span_put(struct aql_span *span)
{
	if (!span->bo)
		return;

	aql_userptr_count_share(span->bo, span->offset, span->size, -1);
	aql_bo_put(span->bo);
}

/* @flags are DRM_AQL_MAP_* bits that the range needs beyond those of shared memory. */
int aql_vm_hold(struct aql_vm *vm, u64 address, u64 size, u32 flags, struct aql_hold *hold)
{
	int err;

	aql_userptrs_sync(vm);
	guard(rwsem_write)(&vm->lock);

	err = aql_vm_get_span(vm, address, size, flags, &hold->span);
	if (err)
		return err;

	hold->address = address;
	list_add(&hold->link, &vm->holds);
	return 0;
}

/* Does nothing if @hold was zeroed and never taken. */
void aql_vm_unhold(struct aql_vm *vm, struct aql_hold *hold)
{
	if (!hold->span.bo)
		return;

	scoped_guard(rwsem_write, &vm->lock)
		list_del(&hold->link);
	aql_span_put(&hold->span);
}

/* Marks the file as lost, from any context. The first cause is the one that it keeps. */
void aql_vm_lose(struct aql_vm *vm, const struct drm_aql_vm_status *cause)
{
	struct aql_device *adev = vm->context.adev;
	bool first;

	guard(spinlock_irqsave)(&vm->status_lock);

	first = !vm->error;
	if (first)
		vm->status = *cause;
	vm->status.lost |= cause->lost;
	WRITE_ONCE(vm->error, aql_device_error(adev));
	if (first)
		queue_work(adev->wq, vm->lost_work);
}

/*
 * Delivers every fault that the card has raised so far, and returns the file's error. If that
 * is 0, all work that was seen to have ended before the call was done. From any context.
 */
int aql_vm_check_faults(struct aql_vm *vm)
{
	struct aql_device *adev = vm->context.adev;
	struct aql_access access;

	/* The card has failed, and the reset that will lose this file is on its way. */
	if (!aql_device_enter(adev, vm->context.epoch, &access))
		return aql_device_error(adev);

	/* Pairs with the card, which writes a fault's entry before the completion. */
	dma_rmb();
	aql_hw_deliver_faults(adev->hw);
	aql_device_exit(adev, &access);
	return aql_vm_error(vm);
}

void aql_vm_get_status(struct aql_vm *vm, struct drm_aql_vm_status *status)
{
	guard(spinlock_irqsave)(&vm->status_lock);
	*status = vm->status;
}
