/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_USERPTR_H
#define AQL_USERPTR_H

#include <linux/mutex.h>

struct aql_bo;
struct aql_vm;
struct drm_aql_gem_userptr;

/**
 * struct aql_userptrs - The user pointers of an address space that are out of date.
 * @stale_lock: Protects @stale. MMU notifiers take it, so nothing is allocated under it.
 * @stale: Each user pointer here has stopped the address space once.
 */
struct aql_userptrs {
	struct mutex stale_lock; /* see above */
	struct list_head stale;
};

void aql_userptrs_init(struct aql_vm *vm);
void aql_userptrs_sync(struct aql_vm *vm);

int aql_userptr_create(struct aql_vm *vm, struct drm_aql_gem_userptr *args);
bool aql_userptr_is_present(const struct aql_bo *bo, u64 offset, u64 size);
void aql_userptr_count_share(struct aql_bo *bo, u64 offset, u64 size, int change);

#endif
