// SPDX-License-Identifier: GPL-2.0-only

/**
 * DOC: Recovery
 *
 * A long run is no hang. A hang is a queue that has to leave, and does not. Each rung of
 * the ladder is bounded, and costs more than the one before:
 *
 * 1. Drain the queue. Nothing is lost.
 * 2. Reset its waves. Only that queue is lost.
 * 3. Reset the compute engine. The other queues are drained first, and those that leave
 *    in time are unharmed. The files of the rest are lost.
 * 4. Reset the whole card (mode 1) and boot it again. VRAM and every open file are lost,
 *    and new files work. A flush that is not acknowledged starts here.
 * 5. Leave the card halted, with bus mastering off, until it is rebound.
 *
 * The scheduler climbs the first two. The others are here, and leave a devcoredump.
 */

#include <drm/drm_print.h>

#include "aql_client.h"
#include "aql_compat.h"
#include "aql_coredump.h"
#include "aql_device.h"
#include "aql_reset.h"

static void aql_reset_lose_context(struct aql_context *context)
{
	aql_client_lose_to_reset(xa_load(&context->adev->clients, context->config.pasid), 0);
}

/* Boots a card that has been stopped, or else gives up on it. */
int aql_reset_restart(struct aql_device *adev)
{
	struct aql_client *client;
	unsigned long pasid;
	int err;

	lockdep_assert_held(&adev->lock);

	if (adev->wedged)
		return 0;

	err = aql_device_start(adev);
	if (!err)
		return 0;

	adev->wedged = true;
	drm_err(&adev->drm, "the card did not come back; rebind the driver or reset the bus\n");
	xa_for_each(&adev->clients, pasid, client)
		aql_client_lose_to_reset(client, DRM_AQL_LOST_DEVICE);
	aql_send_wedged_event(&adev->drm);
	return err;
}

static void aql_reset_work(struct work_struct *work)
{
	struct aql_device *adev = container_of(work, struct aql_device, reset_work);
	const char *why = READ_ONCE(adev->failure);
	bool dumped = false;

	guard(mutex)(&adev->lock);

	if (adev->wedged || drm_dev_is_unplugged(&adev->drm))
		return;

	if (!why && aql_sched_is_stuck(adev)) {
		why = "a queue survived the reset of its waves";
		drm_err_ratelimited(&adev->drm, "%s; resetting the compute engine\n", why);
		aql_coredump(adev, why);
		dumped = true;
		aql_sched_reset_engine(adev, aql_reset_lose_context);
	}

	why = READ_ONCE(adev->failure);
	if (!why)
		return;

	drm_err_ratelimited(&adev->drm, "%s; resetting the card\n", why);
	if (!dumped)
		aql_coredump(adev, why);
	aql_device_stop(adev);
	aql_reset_restart(adev);
}

void aql_reset_init(struct aql_device *adev)
{
	INIT_WORK(&adev->reset_work, aql_reset_work);
}
