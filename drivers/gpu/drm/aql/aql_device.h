/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_DEVICE_H
#define AQL_DEVICE_H

#include <linux/idr.h>
#include <linux/mutex.h>
#include <linux/srcu.h>
#include <linux/wait.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include <drm/drm_device.h>
#include <drm/drm_drv.h>

#include "hw/aql_hw.h"

/**
 * struct aql_device - One card.
 * @drm: The DRM device.
 * @hw: Its registers.
 * @info: What they told at the first boot. Unlike @hw, it outlives the binding.
 * @vram: The VRAM allocator.
 * @sched: Decides who holds the HQDs.
 * @vmids: Who holds the VMIDs.
 * @doorbell_ranges: Which 8 KiB of the doorbell BAR are taken.
 * @wq: Runs all of the driver's work.
 * @lock: Serialises boot, reset and removal, and changes to @clients.
 * @clients: Open files by PASID. The interrupt handler holds its spinlock.
 * @fault_lock: Also keeps a client in @clients. Faults are routed under it instead, since
 *	they are delivered from inside the handling of other interrupts.
 * @next_pasid: Under @lock.
 * @epoch: Numbers the current boot; 0 while the card must not be touched.
 *	Anyone may clear it, and only a holder of @lock sets it.
 * @halted_epoch: The last boot that has stopped for good. Written under @lock.
 * @halted: Woken when @halted_epoch changes.
 * @access: Covers each use of the hardware.
 * @failure: Why @epoch was cleared.
 * @wedged: No reset helped, or the card is being removed. Under @lock.
 * @reset_work: Climbs the recovery ladder.
 * @overflow_work: Makes up for lost interrupts.
 * @dma_lock: Protects @dma_mappings and @dma_closed.
 * @dma_mappings: The DMA mappings, which must not outlive the binding.
 * @dma_closed: No more of them may be made.
 */
struct aql_device {
	struct drm_device drm;
	struct aql_hw *hw;
	struct aql_hw_info info;
	struct aql_vram *vram;
	struct aql_sched *sched;
	struct aql_vmids *vmids;
	struct ida doorbell_ranges;
	struct workqueue_struct *wq;

	struct mutex lock; /* see above */
	struct xarray clients;
	spinlock_t fault_lock; /* see above */
	u32 next_pasid;

	u32 epoch;
	u32 halted_epoch;
	wait_queue_head_t halted;
	struct srcu_struct access;
	const char *failure;
	bool wedged;
	struct work_struct reset_work;
	struct work_struct overflow_work;

	struct mutex dma_lock; /* see above */
	struct list_head dma_mappings;
	bool dma_closed;
};

static inline struct aql_device *to_aql_device(struct drm_device *drm)
{
	return container_of(drm, struct aql_device, drm);
}

struct aql_access {
	int drm, device;
};

static inline void aql_device_exit(struct aql_device *adev, const struct aql_access *access)
{
	srcu_read_unlock(&adev->access, access->device);
	drm_dev_exit(access->drm);
}

/*
 * Begins a use of the hardware by something that was made in @epoch. It fails
 * for good once that boot is over, so nobody ever waits here for a reset.
 */
static inline bool aql_device_enter(struct aql_device *adev, u32 epoch, struct aql_access *access)
{
	if (!drm_dev_enter(&adev->drm, &access->drm))
		return false;

	access->device = srcu_read_lock(&adev->access);
	if (epoch && READ_ONCE(adev->epoch) == epoch)
		return true;

	aql_device_exit(adev, access);
	return false;
}

/* Whether a reset or a removal is waiting for the caller to reach aql_device_exit(). */
static inline bool aql_device_is_ending(struct aql_device *adev)
{
	return !READ_ONCE(adev->epoch) || drm_dev_is_unplugged(&adev->drm);
}

/* What to tell a client for which aql_device_enter() has failed. */
static inline int aql_device_error(struct aql_device *adev)
{
	return drm_dev_is_unplugged(&adev->drm) ? -ENODEV : -EIO;
}

/* Gives the card up to a full reset. The caller is inside aql_device_enter(). */
static inline void aql_device_fail(struct aql_device *adev, const char *why)
{
	cmpxchg(&adev->failure, NULL, why);
	/* In this order, whoever finds the epoch over can flush the work. */
	queue_work(adev->wq, &adev->reset_work);
	WRITE_ONCE(adev->epoch, 0);
}

/*
 * After a failure, waits until the card can reach no memory that it knew in
 * @epoch. The caller holds no lock and is outside aql_device_enter().
 */
static inline void aql_device_wait_halted(struct aql_device *adev, u32 epoch)
{
	wait_event(adev->halted, READ_ONCE(adev->halted_epoch) >= epoch);
}

int aql_device_init(struct aql_device *adev);
int aql_device_start(struct aql_device *adev);
void aql_device_stop(struct aql_device *adev);
void aql_device_remove(struct aql_device *adev);
int aql_device_suspend(struct aql_device *adev);

#endif
