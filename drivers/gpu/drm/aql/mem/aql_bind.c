// SPDX-License-Identifier: GPL-2.0-only
/* The VM_BIND ioctl: it checks every operation, and then applies them as one change. */

#include <linux/sched/signal.h>

#include <drm/drm_file.h>

#include "aql_trace.h"
#include "aql_uaccess.h"
#include "mem/aql_userptr.h"
#include "mem/aql_vm.h"
#include "sched/aql_sched.h"

#define AQL_MAP_FLAGS		(DRM_AQL_MAP_WRITE | DRM_AQL_MAP_EXECUTE | DRM_AQL_MAP_UNCACHED | \
				 DRM_AQL_MAP_NO_REPLACE | DRM_AQL_MAP_PEER_FLUSH)
#define AQL_ZERO_ALIGN		256
#define AQL_BIND_OP_FIRST_SIZE	offsetofend(struct drm_aql_bind_op, pad)

/* An operation, and for a map a reference to its buffer. */
struct aql_bind_op {
	struct drm_aql_bind_op args;
	struct aql_bo *bo;
};

static bool aql_bind_op_well_formed(const struct drm_aql_bind_op *op)
{
	bool good_range = aql_vm_range_is_valid(op->address, op->size) && PAGE_ALIGNED(op->offset);
	bool in_window = aql_vm_range_meets_window(op->address, op->size);
	bool no_buffer = !op->flags && !op->offset && !op->handle;

	if (op->pad)
		return false;

	switch (op->type) {
	case DRM_AQL_BIND_MAP:
		return good_range && !in_window && !(op->flags & ~AQL_MAP_FLAGS);
	case DRM_AQL_BIND_UNMAP:
		return good_range && no_buffer;
	case DRM_AQL_BIND_SYNC_VRAM:
	case DRM_AQL_BIND_SYNC_CODE:
		return !op->address && !op->size && no_buffer;
	case DRM_AQL_BIND_ZERO:
		return op->size && op->size <= DRM_AQL_MAX_ZERO_BYTES && op->address < AQL_VM_END &&
		       IS_ALIGNED(op->address | op->size, AQL_ZERO_ALIGN) && no_buffer;
	default:
		return false;
	}
}

/* Makes the checks that need no lock, and looks up the operation's buffer. */
static int aql_bind_op_prepare(struct aql_client *client, struct aql_bind_op *op)
{
	const struct drm_aql_bind_op *args = &op->args;

	if (!aql_bind_op_well_formed(args))
		return -EINVAL;
	if (args->type != DRM_AQL_BIND_UNMAP && aql_client_error(client))
		return aql_client_error(client);
	if (args->type != DRM_AQL_BIND_MAP)
		return 0;

	op->bo = aql_bo_lookup(client->file, args->handle);
	if (!op->bo)
		return -ENOENT;

	if (args->offset >= op->bo->base.size || args->size > op->bo->base.size - args->offset)
		return -EINVAL;
	if (args->flags & DRM_AQL_MAP_PEER_FLUSH &&
	    (!op->bo->peer.owner || args->offset || args->size != PAGE_SIZE))
		return -EINVAL;
	return op->bo->read_only && args->flags & DRM_AQL_MAP_WRITE ? -EACCES : 0;
}

/* Makes the checks that need the lock. */
static int aql_bind_op_check(struct aql_vm *vm, const struct aql_bind_op *op)
{
	const struct drm_aql_bind_op *args = &op->args;
	struct aql_hold *hold;

	list_for_each_entry(hold, &vm->holds, link)
		if (args->address < hold->address + hold->span.size &&
		    hold->address < args->address + args->size)
			return -EBUSY;

	if (op->bo && !aql_userptr_is_present(op->bo, args->offset, args->size, args->flags))
		return -EFAULT;
	return 0;
}

static int aql_bind_zero(struct aql_vm_change *change, u64 address, u64 size)
{
	struct aql_mapping *mapping = aql_vm_find(change->vm, address);
	struct aql_bo *bo = mapping ? aql_mapping_bo(mapping) : NULL;

	if (!bo || address + size > mapping->base.va.addr + mapping->base.va.range ||
	    (bo->region != AQL_REGION_SYSTEM && bo->region != AQL_REGION_VRAM))
		return -ENXIO;

	/* Writes that are still on their way, from either side, must not land on the zeros. */
	if (!change->written_back) {
		int err = aql_context_flush(change->vm->client->context,
					    AQL_FLUSH_HDP | AQL_FLUSH_CACHES);

		if (err)
			return err;
		change->written_back = true;
	}
	aql_vm_note_new_code(change->vm);
	return aql_bo_zero(bo, aql_mapping_offset(mapping, address), size);
}

/* Does all of the operation or nothing. */
static int aql_bind_op_apply(struct aql_vm_change *change, const struct aql_bind_op *op)
{
	const struct drm_aql_bind_op *args = &op->args;
	struct aql_vm *vm = change->vm;

	trace_aql_bind(vm->client->pasid, args->type, args->address, args->size);

	switch (args->type) {
	case DRM_AQL_BIND_SYNC_CODE:
		change->flush |= AQL_FLUSH_CACHES;
		fallthrough;
	case DRM_AQL_BIND_SYNC_VRAM:
		change->flush |= AQL_FLUSH_HDP;
		return 0;
	case DRM_AQL_BIND_ZERO:
		return aql_bind_zero(change, args->address, args->size);
	default:
		if (args->flags & DRM_AQL_MAP_NO_REPLACE &&
		    !drm_gpuvm_interval_empty(&vm->base, args->address, args->size))
			return -EEXIST;
		return aql_vm_change_bind(change, args->address, args->size, op->bo, args->offset,
					  args->flags);
	}
}

/* Leaves the index of the operation that failed, or their count, in @args. */
static int aql_bind_apply_all(struct aql_vm_change *change, const struct aql_bind_op *ops,
			      struct drm_aql_vm_bind *args)
{
	int err;

	for (args->index = 0; args->index < args->count; args->index++) {
		err = aql_bind_op_check(change->vm, &ops[args->index]);
		if (err)
			return err;
	}

	for (args->index = 0; args->index < args->count; args->index++) {
		if (fatal_signal_pending(current))
			return -EINTR;
		err = aql_bind_op_apply(change, &ops[args->index]);
		if (err)
			return err;
		cond_resched();
	}
	return 0;
}

static int aql_bind_run(struct aql_vm *vm, const struct aql_bind_op *ops,
			struct drm_aql_vm_bind *args)
{
	bool was_lost = aql_client_error(vm->client);
	struct aql_vm_change change;
	bool only_unmaps = true;
	int err, flush_err;
	u64 mapped = 0;

	for (u32 i = 0; i < args->count; i++) {
		only_unmaps &= ops[i].args.type == DRM_AQL_BIND_UNMAP;
		if (ops[i].bo) {
			aql_userptr_retry_holes(ops[i].bo);
			mapped += ops[i].args.size;
		}
	}

	if (mapped)
		aql_mem_make_headroom(vm->client, aql_mapping_headroom(mapped));

	/* Unmapping needs no pages, and often follows the munmap() of a user pointer. */
	if (!only_unmaps)
		aql_vm_keep_pages(vm);

	aql_vm_change_begin(vm, &change);
	err = aql_bind_apply_all(&change, ops, args);
	flush_err = aql_vm_change_end(&change);
	if (!only_unmaps)
		aql_vm_allow_reclaim(vm);
	if (err)
		return err;

	/* A lost file must be able to unmap, and the reset has done what the flush would. */
	return was_lost && only_unmaps ? 0 : flush_err;
}

/* Reads and prepares the operations. Leaves the index of one that fails in @args. */
static int aql_bind_read_ops(struct aql_client *client, struct aql_bind_op *ops,
			     struct drm_aql_vm_bind *args)
{
	u64 mapped = 0;
	int err;

	for (args->index = 0; args->index < args->count; args->index++) {
		struct aql_bind_op *op = &ops[args->index];

		err = aql_array_get(&op->args, sizeof(op->args), args->ops, args->stride,
				    args->index);
		if (!err)
			err = aql_bind_op_prepare(client, op);
		if (err)
			return err;

		mapped += op->bo ? op->args.size : 0;
		if (mapped > AQL_MAX_BIND_BYTES)
			return -E2BIG;
	}
	return 0;
}

int aql_vm_bind_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct aql_client *client = file->driver_priv;
	struct drm_aql_vm_bind *args = data;
	struct aql_bind_op only = {}, *ops;
	int err;

	args->index = args->count;
	if (args->flags)
		return -EINVAL;
	err = aql_array_check(args->count, AQL_MAX_BIND_OPS, args->stride, AQL_BIND_OP_FIRST_SIZE);
	if (err)
		return err;

	/* Most calls have one operation, which is not worth an allocation. */
	ops = args->count == 1 ? &only : kvcalloc(args->count, sizeof(*ops), GFP_KERNEL_ACCOUNT);
	if (!ops)
		return -ENOMEM;

	err = aql_bind_read_ops(client, ops, args);
	if (!err)
		err = aql_bind_run(client->vm, ops, args);

	for (u32 i = 0; i < args->count; i++)
		aql_bo_put(ops[i].bo);
	if (ops != &only)
		kvfree(ops);
	return err;
}
