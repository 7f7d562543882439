// SPDX-License-Identifier: GPL-2.0-only
/* The order in which a card is brought up and taken down. */

/**
 * DOC: Locking
 *
 * Outermost first:
 *
 * 1. &aql_device.lock: boot, reset, removal and the set of clients.
 * 2. &aql_queues.lock: the set of a file's queues.
 * 3. &aql_queue.lock: forwarding and error state of one queue.
 * 4. &aql_sched.lock, or &aql_vm.lock. The scheduler only ever tries the latter,
 *    so that a long bind in one file cannot stall the others. MMU notifiers take
 *    &aql_userptrs.stale_lock and then &aql_sched.lock, from reclaim too, so nothing is
 *    allocated under those or under the locks that the scheduler waits for.
 * 5. &aql_vmids.lock, the VRAM allocator's lock and the locks inside ``hw/``.
 * 6. Interrupt-safe spinlocks: that of &aql_device.clients, then those of a file's
 *    signals and queue ids, then those that deliver a fault: the interrupt ring's,
 *    &aql_device.fault_lock and &aql_vm.status_lock.
 *
 * No lock of the driver is held across an access to user memory, so page faults
 * on its mappings cannot deadlock. A client can still hold those of its own file for
 * long, if its memory cgroup throttles it, so recovery only ever tries them.
 *
 * Each use of the hardware stands between aql_device_enter() and aql_device_exit(),
 * where only locks from level 5 on are waited for. A full reset ends the *epoch*,
 * waits for those sections, and loses every file that was open. Whoever then finds
 * a TLB or cache flush impossible waits in aql_device_wait_halted() before memory
 * is freed.
 */

#include <linux/pci.h>

#include <drm/drm_managed.h>
#include <drm/drm_print.h>

#include "aql_client.h"
#include "aql_device.h"
#include "aql_dma.h"
#include "aql_irq.h"
#include "aql_sched.h"
#include "aql_vmid.h"
#include "aql_vram.h"

static void aql_device_release(struct drm_device *drm, void *unused)
{
	struct aql_device *adev = to_aql_device(drm);

	if (adev->wq)
		destroy_workqueue(adev->wq);
	cleanup_srcu_struct(&adev->access);
	ida_destroy(&adev->doorbell_ranges);
	xa_destroy(&adev->clients);
}

static int aql_device_init_software(struct aql_device *adev)
{
	int err;

	mutex_init(&adev->lock);
	mutex_init(&adev->dma_lock);
	xa_init_flags(&adev->clients, XA_FLAGS_ALLOC1 | XA_FLAGS_LOCK_IRQ);
	spin_lock_init(&adev->fault_lock);
	ida_init(&adev->doorbell_ranges);
	init_waitqueue_head(&adev->halted);
	INIT_LIST_HEAD(&adev->dma_mappings);
	aql_irq_init(adev);

	err = init_srcu_struct(&adev->access);
	if (err)
		return err;

	adev->wq = alloc_workqueue("aql", WQ_UNBOUND | WQ_HIGHPRI, 0);
	err = drmm_add_action_or_reset(&adev->drm, aql_device_release, NULL);
	if (err || !adev->wq)
		return -ENOMEM;

	return aql_vmid_init(adev) ?: aql_sched_init(adev);
}

/* Boots the card for the first time. On failure it is left halted. */
int aql_device_init(struct aql_device *adev)
{
	int err;

	err = aql_device_init_software(adev);
	if (err)
		return err;

	adev->hw = aql_hw_create(to_pci_dev(adev->drm.dev), aql_irq_handle, adev);
	if (IS_ERR(adev->hw))
		return PTR_ERR(adev->hw);

	err = aql_dma_check(adev);
	if (err)
		return err;

	scoped_guard(mutex, &adev->lock)
		err = aql_device_start(adev);
	if (!err)
		err = aql_vram_init(adev);
	if (err)
		aql_device_remove(adev);
	return err;
}

int aql_device_start(struct aql_device *adev)
{
	int err;

	lockdep_assert_held(&adev->lock);

	err = aql_hw_boot(adev->hw);
	if (err)
		return err;

	if (!adev->halted_epoch)
		adev->info = *aql_hw_info(adev->hw);

	WRITE_ONCE(adev->failure, NULL);
	WRITE_ONCE(adev->epoch, adev->halted_epoch + 1);
	return 0;
}

/* Ends the epoch: halts the card, and loses every open file. */
void aql_device_stop(struct aql_device *adev)
{
	struct aql_client *client;
	unsigned long pasid;

	lockdep_assert_held(&adev->lock);

	WRITE_ONCE(adev->epoch, 0);
	synchronize_srcu_expedited(&adev->access);
	/* A store to a BAR of a card in reset can hang the machine. */
	unmap_mapping_range(adev->drm.anon_inode->i_mapping, 0, 0, 1);
	aql_hw_halt(adev->hw);
	/* Before those who wait for the halt free their contexts. */
	aql_vmid_abort(adev);

	WRITE_ONCE(adev->halted_epoch, adev->halted_epoch + 1);
	wake_up_all(&adev->halted);

	xa_for_each(&adev->clients, pasid, client)
		aql_client_lose_to_reset(client, DRM_AQL_LOST_VRAM);
	aql_sched_abort(adev);
}

/* Leaves nothing that refers to the PCI device. Open files live on, lost. */
void aql_device_remove(struct aql_device *adev)
{
	scoped_guard(mutex, &adev->lock) {
		adev->wedged = true;
		aql_device_stop(adev);
	}

	cancel_work_sync(&adev->reset_work);
	cancel_work_sync(&adev->overflow_work);
	aql_dma_close(adev);
}

/* VRAM does not survive a suspend, and running waves cannot be saved. */
int aql_device_suspend(struct aql_device *adev)
{
	struct aql_client *client;
	unsigned long pasid;

	guard(mutex)(&adev->lock);

	xa_for_each(&adev->clients, pasid, client) {
		drm_err(&adev->drm, "cannot suspend while the device is open, as it is by process %d\n",
			client->pid);
		return -EBUSY;
	}

	aql_device_stop(adev);
	return 0;
}
