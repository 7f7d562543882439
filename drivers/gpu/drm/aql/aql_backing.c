// SPDX-License-Identifier: GPL-2.0-only
/* The memory that the kernel adds to a queue, and its place in the client's address space. */

#include "aql_backing.h"
#include "aql_bind.h"
#include "aql_compat.h"
#include "hw/aql_hqd.h"

/* Addresses for one slot. No 2 MiB entry straddles two, so unmapping one cannot fail. */
#define AQL_SLOT_BYTES	(AQL_VM_WINDOW_BYTES / AQL_MAX_QUEUES)

static_assert(AQL_EOP_BYTES + AQL_COPY_RING_OFFSET + AQL_MAX_RING_BYTES <= AQL_SLOT_BYTES);

void aql_backings_init(struct aql_backings *backings, struct aql_vm *vm)
{
	backings->vm = vm;
	ida_init(&backings->slots);
}

/* Also undoes a creation that failed half way. */
static void aql_backing_destroy(struct aql_backings *backings, struct aql_backing *backing)
{
	struct aql_vm *vm = backings->vm;

	if (!backing)
		return;

	down_write(&vm->lock);
	aql_vm_write_table(vm, backing->eop_address, AQL_SLOT_BYTES, NULL, 0, 0);
	aql_vm_flush_unlock(vm, AQL_FLUSH_TLB | AQL_FLUSH_CACHES);

	if (backing->mqd.count)
		aql_vram_free(&backing->mqd);
	aql_bo_put(backing->eop);
	aql_bo_put(backing->copy);
	ida_free(&backings->slots, backing->slot);
	kfree(backing);
}

void aql_backings_fini(struct aql_backings *backings)
{
	aql_backing_destroy(backings, backings->spare);
	ida_destroy(&backings->slots);
}

static int aql_backing_allocate(struct aql_vm *vm, struct aql_backing *backing)
{
	struct aql_bo *bo;

	bo = aql_bo_create(vm->owner, AQL_BO_VRAM, AQL_EOP_BYTES, AQL_VRAM_KERNEL);
	if (IS_ERR(bo))
		return PTR_ERR(bo);
	backing->eop = bo;

	if (backing->ring_bytes) {
		bo = aql_bo_create(vm->owner, AQL_BO_SYSTEM,
				   AQL_COPY_RING_OFFSET + backing->ring_bytes, AQL_VRAM_KERNEL);
		if (IS_ERR(bo))
			return PTR_ERR(bo);
		backing->copy = bo;
	}

	return aql_vram_alloc(vm->context.adev, &backing->mqd, AQL_MQD_BYTES, AQL_VRAM_KERNEL);
}

static int aql_backing_map(struct aql_vm *vm, struct aql_backing *backing)
{
	/* The command processor fetches from both as if they were code. */
	const u32 flags = DRM_AQL_MAP_WRITE | DRM_AQL_MAP_EXECUTE;
	int err, flush_err;

	down_write(&vm->lock);
	err = aql_vm_write_table(vm, backing->eop_address, AQL_EOP_BYTES, backing->eop, 0, flags);
	if (!err && backing->copy)
		err = aql_vm_write_table(vm, backing->copy_address, backing->copy->base.size,
					 backing->copy, 0, flags | DRM_AQL_MAP_UNCACHED);
	flush_err = aql_vm_flush_unlock(vm, AQL_FLUSH_TLB);

	return err ?: flush_err;
}

/* @ring_bytes is 0 for a queue that needs no copy of its ring. */
struct aql_backing *aql_backing_get(struct aql_backings *backings, u32 ring_bytes)
{
	struct aql_backing *backing = xchg(&backings->spare, NULL);
	int slot, err;

	if (backing && backing->ring_bytes == ring_bytes)
		return backing;
	aql_backing_destroy(backings, backing);

	backing = kzalloc_obj(*backing, GFP_KERNEL_ACCOUNT);
	if (!backing)
		return ERR_PTR(-ENOMEM);

	slot = ida_alloc_max(&backings->slots, AQL_MAX_QUEUES - 1, GFP_KERNEL);
	if (slot < 0) {
		kfree(backing);
		return ERR_PTR(slot == -ENOSPC ? -EMFILE : slot);
	}

	backing->slot = slot;
	backing->ring_bytes = ring_bytes;
	backing->eop_address = aql_bind_window() + slot * AQL_SLOT_BYTES;
	backing->copy_address = backing->eop_address + AQL_EOP_BYTES;

	err = aql_backing_allocate(backings->vm, backing) ?: aql_backing_map(backings->vm, backing);
	if (err) {
		aql_backing_destroy(backings, backing);
		return ERR_PTR(err);
	}
	return backing;
}

/* Its queue has left the hardware. */
void aql_backing_put(struct aql_backings *backings, struct aql_backing *backing)
{
	aql_backing_destroy(backings, xchg(&backings->spare, backing));
}
