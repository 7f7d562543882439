// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which address space holds which VMID. Whenever a VMID changes hands, its TLB and the
 * GPU's caches are flushed, so an address space without one needs no flush at all.
 */

#include <drm/drm_managed.h>

#include "aql_device.h"
#include "aql_trace.h"
#include "aql_vmid.h"

/**
 * struct aql_vmids - The VMIDs of a device.
 * @lock: Protects @holders, and keeps a VMID in place while its TLB is flushed.
 * @holders: By VMID; 0 is the kernel's.
 */
struct aql_vmids {
	struct mutex lock; /* see above */
	struct aql_context *holders[AQL_HW_VMIDS];
};

int aql_vmid_init(struct aql_device *adev)
{
	adev->vmids = drmm_kzalloc(&adev->drm, sizeof(*adev->vmids), GFP_KERNEL);
	if (!adev->vmids)
		return -ENOMEM;

	mutex_init(&adev->vmids->lock);
	return 0;
}

static void aql_vmid_vacate(struct aql_vmids *vmids, u32 vmid)
{
	lockdep_assert_held(&vmids->lock);

	if (vmids->holders[vmid])
		vmids->holders[vmid]->vmid = 0;
	vmids->holders[vmid] = NULL;
}

/* The card is halted. */
void aql_vmid_abort(struct aql_device *adev)
{
	u32 vmid;

	guard(mutex)(&adev->vmids->lock);
	for (vmid = 1; vmid < AQL_HW_VMIDS; vmid++)
		aql_vmid_vacate(adev->vmids, vmid);
}

/* The context's own VMID, else a free one, else the one unused for longest, else 0. */
static u32 aql_vmid_choose(struct aql_vmids *vmids, const struct aql_context *context)
{
	u32 vmid, best = 0;

	lockdep_assert_held(&vmids->lock);

	if (context->vmid)
		return context->vmid;

	for (vmid = 1; vmid < AQL_HW_VMIDS; vmid++) {
		const struct aql_context *holder = vmids->holders[vmid];

		if (!holder)
			return vmid;
		if (!holder->resident && (!best || holder->left_at < vmids->holders[best]->left_at))
			best = vmid;
	}
	return best;
}

/* For the scheduler, under its lock. */
bool aql_vmid_available(const struct aql_context *context)
{
	struct aql_vmids *vmids = context->adev->vmids;

	if (context->resident)
		return true;

	guard(mutex)(&vmids->lock);
	return aql_vmid_choose(vmids, context);
}

/*
 * For the scheduler, under its lock and inside aql_device_enter(), once a VMID is
 * available. Returns that VMID or an error.
 */
int aql_vmid_acquire(struct aql_context *context)
{
	struct aql_device *adev = context->adev;
	struct aql_vmids *vmids = adev->vmids;
	u32 vmid;
	int err;

	guard(mutex)(&vmids->lock);

	vmid = aql_vmid_choose(vmids, context);
	/* That one would give the client all of VRAM. */
	if (WARN_ON_ONCE(!vmid))
		return -EBUSY;
	if (vmid == context->vmid)
		return vmid;

	err = aql_gmc_bind_vmid(adev->hw, vmid, &context->config);
	if (!err && vmids->holders[vmid])
		err = aql_sdma_flush_caches(adev->hw);
	if (err)
		return err;

	aql_vmid_vacate(vmids, vmid);
	vmids->holders[vmid] = context;
	context->vmid = vmid;
	return vmid;
}

/*
 * Takes the VMID from a context that has no queues. After an error it stays until the halt,
 * and, as after one of aql_vmid_flush(), memory waits for aql_device_wait_halted().
 */
int aql_vmid_release(struct aql_context *context)
{
	struct aql_device *adev = context->adev;
	struct aql_access access;
	int err;

	guard(mutex)(&adev->vmids->lock);

	if (!context->vmid)
		return 0;

	if (!aql_device_enter(adev, context->epoch, &access))
		return -EIO;

	err = aql_gmc_unbind_vmid(adev->hw, context->vmid) ?: aql_sdma_flush_caches(adev->hw);
	if (err)
		aql_device_fail(adev, "an address space could not be unbound");
	else
		aql_vmid_vacate(adev->vmids, context->vmid);
	aql_device_exit(adev, &access);
	return err;
}

static int aql_vmid_flush_hardware(struct aql_context *context, unsigned int what)
{
	struct aql_device *adev = context->adev;
	int err = 0;

	scoped_guard(mutex, &adev->vmids->lock) {
		/* Those who have waited behind a timeout do not each add their own. */
		if (aql_device_is_ending(adev))
			return -EIO;
		if (!context->vmid)
			what &= AQL_FLUSH_HDP;

		if (what & AQL_FLUSH_TLB) {
			trace_aql_tlb_flush(context->config.pasid);
			err = aql_gmc_flush_tlb(adev->hw, context->vmid);
		} else if (what & AQL_FLUSH_HDP) {
			aql_gmc_flush_hdp(adev->hw);
		}
		if (err) {
			aql_device_fail(adev, "a TLB flush was not acknowledged");
			return err;
		}
	}

	if (what & AQL_FLUSH_CACHES) {
		err = aql_sdma_flush_caches(adev->hw);
		if (err)
			aql_device_fail(adev, "the copy engine did not flush the caches");
	}
	return err;
}

/* @what is AQL_FLUSH_* bits. */
int aql_vmid_flush(struct aql_context *context, unsigned int what)
{
	struct aql_device *adev = context->adev;
	struct aql_access access;
	int err;

	if (!aql_device_enter(adev, context->epoch, &access))
		return aql_device_error(adev);

	/* Page tables are write-combined, and another CPU may be the one to bind a VMID. */
	wmb();
	err = aql_vmid_flush_hardware(context, what);
	aql_device_exit(adev, &access);

	return err ? aql_device_error(adev) : 0;
}
