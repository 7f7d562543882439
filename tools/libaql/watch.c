// SPDX-License-Identifier: MIT
/* Watches: conditions that are tied to an eventfd. */
#include "internal.h"

static int arm_watch(const struct aql_watch *watch, uint32_t *id)
{
	struct aql_device *device = watch->when.signal->device;
	struct drm_aql_signal_arm arm = {
		.signal_id = watch->when.signal->id,
		.flags = watch->flags,
		.condition = watch->when.condition,
		.queue_id = libaql_condition_queue(&watch->when),
		.value = watch->when.value,
		.cookie = watch->cookie,
		.eventfd = watch->eventfd,
		.event_ring = watch->ring ? watch->ring->id : 0,
	};
	int error;

	if (watch->ring && watch->ring->device != device)
		return libaql_fail(-EXDEV,
				   "the signal and the event ring are on different devices");
	error = aql_raw_watch_arm(device, &arm, sizeof(arm));
	if (error)
		return error;
	if (id)
		*id = arm.watch_id;
	return 0;
}

int aql_watch_arm(const struct aql_watch *watch, uint32_t *id, size_t struct_size)
{
	struct aql_watch whole;
	int error = libaql_read_sized(&whole, sizeof(whole), watch, struct_size, "aql_watch");

	if (error)
		return error;
	if (!whole.when.signal)
		return libaql_fail(-EINVAL, "the watch has no signal");
	return libaql_check_process(whole.when.signal->device) ?:
	       libaql_condition_check(&whole.when) ?: arm_watch(&whole, id);
}
