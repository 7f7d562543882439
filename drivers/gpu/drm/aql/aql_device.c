// SPDX-License-Identifier: GPL-2.0-only
/* What every part of the driver knows of a card, and the gate before its hardware. */

/**
 * DOC: Locking
 *
 * Outermost first:
 *
 * 1. &aql_device.lock: boot, reset, removal and the set of clients. Then the lock of all imports
 *    between cards, under which a reset waits for the other cards' queues, for a bounded time.
 * 2. The lock of a file's set of queues, then that of one queue. Or the lock of its eventfds.
 * 3. The lock of a file's address space, then that of its user pointers, then the scheduler's. The
 *    scheduler only ever tries the first, so that a long bind in one file cannot stall the others.
 *    The evictor never takes it. Its lock for a step comes before that of a buffer's place, which
 *    comes right after the address space's, and may be taken inside an access.
 * 4. The mutexes of the VMIDs, the VRAM allocator and the DMA mappings, and those in ``hw/``.
 * 5. Interrupt-safe spinlocks: &aql_ih.lock, that of &aql_device.clients, then those of a file's
 *    signals and queue ids. Last come those that deliver a fault: &aql_ih.fault_lock,
 *    &aql_device.fault_lock and &aql_client.status_lock.
 * 6. &drm_device.event_lock, for notices. Their memory is allocated without reclaim.
 *
 * No lock of the driver is held across an access to user memory, and faults on its mappings take
 * none above level 4. So a queue's lock can be held while waiting for user pointers to be pinned.
 * MMU notifiers and reclaim take the lock of the user pointers and the scheduler's, so nothing is
 * allocated under those or under a lock that they wait for.
 *
 * A client can hold the locks of its own file for as long as it likes, by letting its memory
 * cgroup throttle it. So nothing that serves the whole device waits for such a lock, shares a
 * workqueue with work that does, or is throttled on a client's account. The evictor waits for a
 * page fault on the buffer that it moves, which allocates two of the CPU's page tables at most.
 * The scheduler waits for a client's waves to be saved, with its lock held, for 2 s at most.
 *
 * Each use of the hardware holds a &struct aql_access, and meanwhile takes only locks from level
 * 4 on. A reset refuses new accesses, waits for those under way, halts the card and begins a new
 * *epoch*. Files of an earlier epoch are lost, and never get access again. A bind allocates page
 * tables while it holds an access, so a reset may wait for one such allocation; the bind gives up
 * before the next.
 */

#include <drm/drm_drv.h>
#include <drm/drm_managed.h>

#include "aql_compat.h"
#include "aql_device.h"

/* Begins a use of the hardware, unless the card is failed, halted or gone. It never waits. */
struct aql_access aql_device_enter(struct aql_device *adev)
{
	struct aql_access access = { .adev = adev };

	if (!drm_dev_enter(&adev->drm, &access.drm_index))
		return access;

	access.granted = true;
	access.srcu_index = srcu_read_lock(&adev->users);
	/* Pairs with the release in aql_device_allow_access(), which follows the boot. */
	if (!smp_load_acquire(&adev->usable))
		aql_device_exit(&access);
	return access;
}

/* Ends a use of the hardware. Does nothing if it was refused, or has ended already. */
void aql_device_exit(struct aql_access *access)
{
	if (!access->granted)
		return;

	access->granted = false;
	srcu_read_unlock(&access->adev->users, access->srcu_index);
	drm_dev_exit(access->drm_index);
}

/* False while a reset or a removal is waiting, so that a long access can end early. */
bool aql_device_is_usable(struct aql_device *adev)
{
	return READ_ONCE(adev->usable) && !drm_dev_is_unplugged(&adev->drm);
}

/* What to tell a client that has been refused access. */
int aql_device_error(struct aql_device *adev)
{
	return drm_dev_is_unplugged(&adev->drm) ? -ENODEV : -EIO;
}

/* For sysfs, which has no file to lose: it fails only while the card is halted, or is silent. */
int aql_device_read_sensors(struct aql_device *adev, struct aql_hw_sensors *sensors)
{
	CLASS(aql_device_access, access)(adev);

	if (!access.granted)
		return aql_device_error(adev);
	return aql_smu_read_sensors(adev->hw, sensors);
}

/* Refuses further access and has the card reset. The caller holds an access. */
void aql_device_fail(struct aql_device *adev, const char *why)
{
	cmpxchg(&adev->failure, NULL, why);
	/* Queued first, so that whoever is refused access can wait for the reset by flushing it. */
	queue_work(adev->device_wq, &adev->reset_work);
	WRITE_ONCE(adev->usable, false);
}

/* Opens the gate to a card that has just been booted. */
void aql_device_allow_access(struct aql_device *adev)
{
	lockdep_assert_held(&adev->lock);

	WRITE_ONCE(adev->failure, NULL);
	/* Pairs with the acquire in aql_device_enter(). */
	smp_store_release(&adev->usable, true);
}

/* Closes the gate, and waits for the accesses that are under way. */
void aql_device_end_access(struct aql_device *adev)
{
	lockdep_assert_held(&adev->lock);

	WRITE_ONCE(adev->usable, false);
	synchronize_srcu_expedited(&adev->users);
}

/* Announces that the card is halted, and can reach none of the memory that it knew. */
void aql_device_end_epoch(struct aql_device *adev)
{
	lockdep_assert_held(&adev->lock);

	WRITE_ONCE(adev->epoch, adev->epoch + 1);
	wake_up_all(&adev->halted);
}

/* Waits until the card is awake, and keeps it so. A kernel thread can close a file at any time. */
void aql_device_begin_close(struct aql_device *adev)
{
	wait_event(adev->halted, atomic_inc_unless_negative(&adev->closing));
}

void aql_device_end_close(struct aql_device *adev)
{
	if (atomic_dec_and_test(&adev->closing))
		wake_up_all(&adev->halted);
}

/* Waits until no file is being closed, and holds up those that follow. False after @timeout. */
bool aql_device_begin_sleep(struct aql_device *adev, ktime_t timeout)
{
	return wait_event_timeout(adev->halted, !atomic_cmpxchg(&adev->closing, 0, -1),
				  nsecs_to_jiffies(timeout));
}

void aql_device_end_sleep(struct aql_device *adev)
{
	atomic_cmpxchg(&adev->closing, -1, 0);
	wake_up_all(&adev->halted);
}

static void aql_device_release(struct drm_device *drm, void *unused)
{
	struct aql_device *adev = to_aql_device(drm);

	if (adev->client_wq)
		destroy_workqueue(adev->client_wq);
	if (adev->device_wq)
		destroy_workqueue(adev->device_wq);
	cleanup_srcu_struct(&adev->users);
	ida_destroy(&adev->doorbell_ranges);
	xa_destroy(&adev->clients);
}

/*
 * Large folios make buffers in system memory cheaper, but a kernel need not offer them. If memory
 * runs out, DRM is left with a freed mount or an error pointer, which no buffer may use.
 */
static int aql_device_use_large_folios(struct aql_device *adev)
{
	if (drm_gem_huge_mnt_create(&adev->drm, "within_size") == -ENOMEM)
		return -ENOMEM;
	return PTR_ERR_OR_ZERO(drm_gem_get_huge_mnt(&adev->drm));
}

/* Sets up the locks, the workqueues and the mount for buffers. The gate starts closed. */
int aql_device_init(struct aql_device *adev)
{
	int err;

	mutex_init(&adev->lock);
	xa_init_flags(&adev->clients, XA_FLAGS_ALLOC1 | XA_FLAGS_LOCK_IRQ);
	spin_lock_init(&adev->fault_lock);
	INIT_LIST_HEAD(&adev->subscribers);
	ida_init(&adev->doorbell_ranges);
	init_waitqueue_head(&adev->halted);

	err = init_srcu_struct(&adev->users);
	if (err)
		return err;

	adev->client_wq = alloc_workqueue("aql-client", WQ_UNBOUND | WQ_HIGHPRI | WQ_FREEZABLE,
					  WQ_MAX_ACTIVE);
	adev->device_wq = alloc_workqueue("aql-device", WQ_UNBOUND | WQ_HIGHPRI, 0);
	err = drmm_add_action_or_reset(&adev->drm, aql_device_release, NULL);
	if (err)
		return err;

	return adev->client_wq && adev->device_wq ? aql_device_use_large_folios(adev) : -ENOMEM;
}
