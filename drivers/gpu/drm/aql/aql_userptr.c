// SPDX-License-Identifier: GPL-2.0-only
/*
 * Buffers of pinned user memory. The charge goes to the user, not to the process:
 * the file may be passed on, and the pages stay pinned when the process is gone.
 */

#include <linux/cred.h>
#include <linux/sched/signal.h>
#include <linux/sched/user.h>

#include "aql_drm.h"
#include "aql_gem.h"
#include "aql_userptr.h"

/* Pages pinned between two chances to reschedule or die. */
#define AQL_PIN_BATCH	8192UL

static int aql_userptr_charge(struct aql_bo *bo)
{
	unsigned long limit = PFN_DOWN(rlimit(RLIMIT_MEMLOCK)), count = PFN_DOWN(bo->base.size);
	struct user_struct *user = current_user();
	long charged = atomic_long_read(&user->locked_vm);

	if (capable(CAP_IPC_LOCK))
		return 0;

	do {
		if (charged + count > limit)
			return -EDQUOT;
	} while (!atomic_long_try_cmpxchg(&user->locked_vm, &charged, charged + count));

	bo->user = get_uid(user);
	return 0;
}

static void aql_userptr_uncharge(struct aql_bo *bo)
{
	if (bo->user) {
		atomic_long_sub(PFN_DOWN(bo->base.size), &bo->user->locked_vm);
		free_uid(bo->user);
	}
}

static void aql_userptr_unpin(struct aql_bo *bo)
{
	unpin_user_pages_dirty_lock(bo->pages, PFN_DOWN(bo->base.size), !bo->read_only);
	kvfree(bo->pages);
	aql_userptr_uncharge(bo);
}

static int aql_userptr_pin(struct aql_bo *bo, unsigned long start)
{
	unsigned int flags = FOLL_LONGTERM | (bo->read_only ? 0 : FOLL_WRITE);
	unsigned long count = PFN_DOWN(bo->base.size), done = 0;
	struct page **pages;
	int ret;

	ret = aql_userptr_charge(bo);
	if (ret)
		return ret;

	pages = kvmalloc_array(count, sizeof(*pages), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!pages) {
		ret = -ENOMEM;
		goto err_uncharge;
	}

	for (; done < count; done += ret) {
		ret = pin_user_pages_fast(start + PFN_PHYS(done), min(count - done, AQL_PIN_BATCH),
					  flags, pages + done);
		if (ret <= 0) {
			ret = ret == -ENOMEM ? ret : -EFAULT;
			goto err_unpin;
		}
		cond_resched();
	}

	bo->pages = pages;
	bo->put_pages = aql_userptr_unpin;
	return 0;

err_unpin:
	unpin_user_pages(pages, done);
	kvfree(pages);
err_uncharge:
	aql_userptr_uncharge(bo);
	return ret;
}

int aql_userptr_create(struct aql_bo_owner *owner, struct drm_aql_gem_userptr *args)
{
	struct aql_bo *bo;
	int err;

	if (args->flags & ~DRM_AQL_USERPTR_READ_ONLY || !args->size ||
	    !PAGE_ALIGNED(args->pointer | args->size) || args->pointer + args->size < args->pointer)
		return -EINVAL;
	if (!access_ok(u64_to_user_ptr(args->pointer), args->size))
		return -EFAULT;

	bo = aql_bo_alloc(owner, AQL_BO_USERPTR, args->size);
	if (IS_ERR(bo))
		return PTR_ERR(bo);

	bo->read_only = args->flags & DRM_AQL_USERPTR_READ_ONLY;
	err = aql_userptr_pin(bo, args->pointer) ?: aql_bo_map_dma(bo) ?:
	      drm_gem_handle_create(owner->file, &bo->base, &args->handle);
	aql_bo_put(bo);
	return err;
}
