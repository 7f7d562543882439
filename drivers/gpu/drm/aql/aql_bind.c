// SPDX-License-Identifier: GPL-2.0-only
/* Binding and unbinding: check every operation, apply them, flush once, then free. */

#include <linux/module.h>
#include <linux/sched/signal.h>

#include "aql_bind.h"
#include "aql_compat.h"
#include "aql_trace.h"
#include "aql_uaccess.h"
#include "aql_vm.h"

#define AQL_MAP_FLAGS \
	(DRM_AQL_MAP_WRITE | DRM_AQL_MAP_EXECUTE | DRM_AQL_MAP_UNCACHED | DRM_AQL_MAP_NO_REPLACE)

static bool low_window;
module_param(low_window, bool, 0444);
MODULE_PARM_DESC(low_window, "Keep the kernel's part of each queue at low GPU addresses");

/* The kernel's window: the start of the upper half, or just clear of null pointers. */
u64 aql_bind_window(void)
{
	return low_window ? SZ_32M : -AQL_VM_END;
}

/* The lowest address that a client can bind. A null pointer always faults. */
u64 aql_bind_start(void)
{
	return low_window ? aql_bind_window() + AQL_VM_WINDOW_BYTES : PAGE_SIZE;
}

struct aql_bind_op {
	struct drm_aql_bind_op args;
	struct aql_bo *bo;
};

struct aql_binding {
	struct aql_vm *vm;
	/* Enough for one operation: what it maps, and what it leaves on either side. */
	struct aql_mapping *spare[3];
	unsigned int spares;
	u32 map_flags;
	struct list_head retired;
	unsigned int flush;
};

static struct drm_gpuva *aql_bind_new_mapping(struct aql_binding *binding,
					      const struct drm_gpuva_op_map *op, u32 flags)
{
	struct aql_mapping *mapping;

	if (!op)
		return NULL;

	mapping = binding->spare[--binding->spares];
	mapping->flags = flags;
	drm_gem_object_get(op->gem.obj);
	list_add(&mapping->link, &to_aql_bo(op->gem.obj)->mappings);
	return &mapping->base;
}

static int aql_bind_step_map(struct drm_gpuva_op *op, void *priv)
{
	struct aql_binding *binding = priv;

	drm_gpuva_map(&binding->vm->base,
		      aql_bind_new_mapping(binding, &op->map, binding->map_flags), &op->map);
	return 0;
}

static int aql_bind_step_remap(struct drm_gpuva_op *op, void *priv)
{
	struct aql_mapping *old = container_of(op->remap.unmap->va, struct aql_mapping, base);
	struct aql_binding *binding = priv;
	struct drm_gpuva *prev = aql_bind_new_mapping(binding, op->remap.prev, old->flags);
	struct drm_gpuva *next = aql_bind_new_mapping(binding, op->remap.next, old->flags);

	drm_gpuva_remap(prev, next, &op->remap);
	list_move(&old->link, &binding->retired);
	return 0;
}

static int aql_bind_step_unmap(struct drm_gpuva_op *op, void *priv)
{
	struct aql_mapping *old = container_of(op->unmap.va, struct aql_mapping, base);
	struct aql_binding *binding = priv;

	drm_gpuva_unmap(&op->unmap);
	list_move(&old->link, &binding->retired);
	cond_resched();
	return 0;
}

static void aql_bind_free_vm(struct drm_gpuvm *gpuvm)
{
	kfree(container_of(gpuvm, struct aql_vm, base));
}

const struct drm_gpuvm_ops aql_bind_gpuvm_ops = {
	.vm_free = aql_bind_free_vm,
	.sm_step_map = aql_bind_step_map,
	.sm_step_remap = aql_bind_step_remap,
	.sm_step_unmap = aql_bind_step_unmap,
};

static bool aql_bind_op_well_formed(const struct drm_aql_bind_op *op)
{
	bool good_range = op->size && PAGE_ALIGNED(op->address | op->size | op->offset) &&
			  op->address >= aql_bind_start() && op->address < AQL_VM_END &&
			  op->size <= AQL_VM_END - op->address;
	bool no_buffer = !op->flags && !op->offset && !op->handle;

	if (op->pad)
		return false;

	switch (op->type) {
	case DRM_AQL_BIND_MAP:
		return good_range && !(op->flags & ~AQL_MAP_FLAGS);
	case DRM_AQL_BIND_UNMAP:
		return good_range && no_buffer;
	case DRM_AQL_BIND_SYNC_VRAM:
	case DRM_AQL_BIND_SYNC_CODE:
		return !op->address && !op->size && no_buffer;
	default:
		return false;
	}
}

static int aql_bind_op_prepare(struct aql_vm *vm, struct aql_bind_op *op)
{
	const struct drm_aql_bind_op *args = &op->args;
	struct drm_gem_object *obj;

	if (!aql_bind_op_well_formed(args))
		return -EINVAL;
	if (args->type != DRM_AQL_BIND_UNMAP && aql_vm_error(vm))
		return aql_vm_error(vm);
	if (args->type != DRM_AQL_BIND_MAP)
		return 0;

	obj = drm_gem_object_lookup(vm->owner->file, args->handle);
	if (!obj)
		return -ENOENT;
	op->bo = to_aql_bo(obj);

	if (args->offset >= obj->size || args->size > obj->size - args->offset)
		return -EINVAL;
	return op->bo->read_only && args->flags & DRM_AQL_MAP_WRITE ? -EACCES : 0;
}

static bool aql_bind_op_hits_hold(struct aql_vm *vm, const struct drm_aql_bind_op *op)
{
	struct aql_hold *hold;

	list_for_each_entry(hold, &vm->holds, link)
		if (op->address < hold->address + hold->span.size &&
		    hold->address < op->address + op->size)
			return true;
	return false;
}

/* Does all of the operation or nothing. */
static int aql_bind_op_apply(struct aql_binding *binding, const struct aql_bind_op *op)
{
	const struct drm_aql_bind_op *args = &op->args;
	struct aql_vm *vm = binding->vm;
	int err;

	trace_aql_bind(aql_vm_pasid(vm), args->type, args->address, args->size);

	if (args->type == DRM_AQL_BIND_SYNC_VRAM || args->type == DRM_AQL_BIND_SYNC_CODE) {
		binding->flush |= AQL_FLUSH_HDP;
		if (args->type == DRM_AQL_BIND_SYNC_CODE)
			binding->flush |= AQL_FLUSH_CACHES;
		return 0;
	}

	if (args->flags & DRM_AQL_MAP_NO_REPLACE &&
	    !drm_gpuvm_interval_empty(&vm->base, args->address, args->size))
		return -EEXIST;

	while (binding->spares < ARRAY_SIZE(binding->spare)) {
		struct aql_mapping *mapping = kzalloc_obj(*mapping, GFP_KERNEL_ACCOUNT);

		if (!mapping)
			return -ENOMEM;
		binding->spare[binding->spares++] = mapping;
	}

	err = aql_vm_write_table(vm, args->address, args->size, op->bo, args->offset, args->flags);
	if (err)
		return err;

	/* The steps cannot fail, so the tables and the list of mappings stay in step. */
	binding->flush |= AQL_FLUSH_TLB;
	binding->map_flags = args->flags;
	if (op->bo)
		return aql_gpuvm_sm_map(&vm->base, binding, args->address, args->size,
					&op->bo->base, args->offset);
	return drm_gpuvm_sm_unmap(&vm->base, binding, args->address, args->size);
}

static int aql_bind_apply_all(struct aql_binding *binding, const struct aql_bind_op *ops,
			      struct drm_aql_vm_bind *args)
{
	int err;

	for (args->index = 0; args->index < args->count; args->index++) {
		const struct aql_bind_op *op = &ops[args->index];

		if (aql_bind_op_hits_hold(binding->vm, &op->args))
			return -EBUSY;
		if (op->bo && !aql_userptr_is_present(op->bo, op->args.offset, op->args.size))
			return -EFAULT;
	}

	for (args->index = 0; args->index < args->count; args->index++) {
		err = fatal_signal_pending(current) ? -EINTR :
						      aql_bind_op_apply(binding, &ops[args->index]);
		if (err)
			return err;
		cond_resched();
	}
	return 0;
}

static int aql_bind_run(struct aql_vm *vm, const struct aql_bind_op *ops,
			struct drm_aql_vm_bind *args)
{
	struct aql_binding binding = { .vm = vm, .retired = LIST_HEAD_INIT(binding.retired) };
	struct aql_mapping *mapping, *next;
	bool was_lost = aql_vm_error(vm);
	int err, flush_err;

	down_write(&vm->lock);
	err = aql_bind_apply_all(&binding, ops, args);

	/* The GPU's caches may hold code from the old pages, or writes to them. */
	if (!list_empty(&binding.retired))
		binding.flush |= AQL_FLUSH_CACHES;
	if (binding.flush & AQL_FLUSH_CACHES)
		atomic64_inc(&vm->code_generation);
	flush_err = aql_vm_flush_unlock(vm, binding.flush);

	list_for_each_entry_safe(mapping, next, &binding.retired, link)
		aql_mapping_free(mapping);
	while (binding.spares)
		kfree(binding.spare[--binding.spares]);

	/* A lost file can only have unbound, and that has worked. */
	return err ?: was_lost ? 0 : flush_err;
}

int aql_bind(struct aql_vm *vm, struct drm_aql_vm_bind *args)
{
	struct aql_bind_op *ops;
	bool needs_pages = false;
	u64 mapped = 0;
	int err;
	u32 i;

	args->index = args->count;
	if (args->flags)
		return -EINVAL;
	err = aql_array_check(args->count, AQL_MAX_BIND_OPS, args->stride, sizeof(ops->args));
	if (err)
		return err;

	ops = kvcalloc(args->count, sizeof(*ops), GFP_KERNEL_ACCOUNT);
	if (!ops)
		return -ENOMEM;

	for (i = 0; i < args->count && !err; i++) {
		args->index = i;
		err = aql_array_get(&ops[i].args, sizeof(ops->args), args->ops, args->stride, i) ?:
		      aql_bind_op_prepare(vm, &ops[i]);
		if (!err && ops[i].bo)
			mapped += ops[i].args.size;
		needs_pages |= ops[i].args.type != DRM_AQL_BIND_UNMAP;
		if (mapped > AQL_MAX_BIND_BYTES)
			err = -E2BIG;
	}
	if (!err) {
		/* A bind that only unmaps needs no pages, and often follows an munmap(). */
		if (needs_pages)
			aql_userptrs_sync(vm);
		err = aql_bind_run(vm, ops, args);
	}

	while (i)
		aql_bo_put(ops[--i].bo);
	kvfree(ops);
	return err;
}
