/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_VM_H
#define AQL_VM_H

#include <linux/rwsem.h>
#include <linux/sizes.h>

#include <drm/drm_gpuvm.h>

#include "aql_drm.h"
#include "aql_gem.h"
#include "aql_userptr.h"
#include "aql_vmid.h"

/* Clients own the lower half, from aql_bind_start() on. */
#define AQL_VM_END		BIT_ULL(47)
/* The size of the window for what the kernel adds to queues. */
#define AQL_VM_WINDOW_BYTES	SZ_4G

/**
 * struct aql_vm - The GPU address space of a file.
 * @base: The client's mappings, under @lock.
 * @owner: Makes buffers for the file.
 * @context: Its place on the hardware.
 * @lock: Held for writing from a change of @table until the TLB is flushed.
 * @table: The page tables, under @lock.
 * @holds: Ranges that cannot be unbound, under @lock.
 * @code_generation: Changes whenever a kernel descriptor may have.
 * @userptrs: Its user pointers that need a refresh.
 * @lost_work: Its file's. Queued when the file is lost.
 * @status_lock: Protects @status and writes to @error.
 * @status: Why the file is lost.
 * @error: What its calls then return.
 */
struct aql_vm {
	struct drm_gpuvm base;
	struct aql_bo_owner *owner;
	struct aql_context context;

	struct rw_semaphore lock;
	struct aql_pagetable *table;
	struct list_head holds;
	atomic64_t code_generation;
	struct aql_userptrs userptrs;

	struct work_struct *lost_work;
	spinlock_t status_lock; /* see above */
	struct drm_aql_vm_status status;
	int error;
};

/* Holds a reference to its buffer. */
struct aql_mapping {
	struct drm_gpuva base;
	u32 flags;			/* DRM_AQL_MAP_* */
	/* In &aql_bo.mappings; once unbound, in a list of those that the TLB may still hold. */
	struct list_head link;
};

/* Shared memory, which the kernel can reach for as long as it keeps the reference. */
struct aql_span {
	struct aql_bo *bo;
	u64 offset, size;
};

/* Shared memory that also stays bound. */
struct aql_hold {
	struct aql_span span;
	u64 address;
	struct list_head link;
};

static inline void *aql_span_address(const struct aql_span *span, u64 offset)
{
	return aql_bo_address(span->bo, span->offset + offset);
}

static inline int aql_vm_error(const struct aql_vm *vm)
{
	return READ_ONCE(vm->error);
}

static inline u32 aql_vm_pasid(const struct aql_vm *vm)
{
	return vm->context.config.pasid;
}

struct aql_vm *aql_vm_create(struct aql_device *adev, struct drm_file *file, u32 epoch, u32 pasid,
			     struct work_struct *lost_work);
void aql_vm_destroy(struct aql_vm *vm);

/* For aql_bind.c. */
void aql_mapping_free(struct aql_mapping *mapping);
int aql_vm_write_table(struct aql_vm *vm, u64 address, u64 size, struct aql_bo *bo, u64 offset,
		       u32 flags);
int aql_vm_flush_unlock(struct aql_vm *vm, unsigned int what);

struct aql_mapping *aql_vm_find(struct aql_vm *vm, u64 address);
int aql_vm_read(struct aql_vm *vm, u64 address, void *buffer, size_t size);
int aql_vm_share(struct aql_vm *vm, u64 address, u64 size, struct aql_span *span);
void aql_span_put(struct aql_span *span);
int aql_vm_hold(struct aql_vm *vm, u64 address, u64 size, u32 flags, struct aql_hold *hold);
void aql_vm_unhold(struct aql_vm *vm, struct aql_hold *hold);

void aql_vm_lose(struct aql_vm *vm, const struct drm_aql_vm_status *cause);
int aql_vm_check_faults(struct aql_vm *vm);
void aql_vm_get_status(struct aql_vm *vm, struct drm_aql_vm_status *status);

#endif
