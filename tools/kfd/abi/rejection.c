// SPDX-License-Identifier: MIT
#include "rejection.h"
#include "wake.h"

/* The error that the hardware gives for such a packet, or the nearest where it has none. */
static enum kfd_dbg_trap_exception_code error_for(const struct drm_aql_violation *violation)
{
	if (violation->rule == DRM_AQL_RULE_REGISTERS)
		return EC_QUEUE_PACKET_DISPATCH_REGISTER_INVALID;
	if (violation->rule == DRM_AQL_RULE_VENDOR_FORMAT)
		return EC_QUEUE_PACKET_VENDOR_UNSUPPORTED;
	if (violation->rule == DRM_AQL_RULE_RESERVED)
		return EC_QUEUE_PACKET_UNSUPPORTED;

	switch (violation->field) {
	case DRM_AQL_FIELD_NONE:
	case DRM_AQL_FIELD_HEADER:
		return EC_QUEUE_PACKET_UNSUPPORTED;
	case DRM_AQL_FIELD_SETUP:
		return EC_QUEUE_PACKET_DISPATCH_DIM_INVALID;
	case DRM_AQL_FIELD_PRIVATE_SEGMENT_SIZE:
	case DRM_AQL_FIELD_GROUP_SEGMENT_SIZE:
		return EC_QUEUE_PACKET_DISPATCH_GROUP_SEGMENT_SIZE_INVALID;
	case DRM_AQL_FIELD_KERNEL_OBJECT:
		return EC_QUEUE_PACKET_DISPATCH_CODE_INVALID;
	default:
		return EC_QUEUE_PACKET_DISPATCH_WORK_GROUP_SIZE_INVALID;
	}
}

int rejection_status(const struct error_channel *channel, struct drm_aql_queue_status *status)
{
	return aql_raw_queue_status(channel->gpu->device, channel->queue_id, status);
}

/* Makes ROCr call the queue's error callback. It listens for only one error on each queue. */
static bool deliver(struct error_channel *channel, enum kfd_dbg_trap_exception_code error)
{
	if (channel->delivered || !channel->payload)
		return false;
	__atomic_fetch_or(channel->payload, KFD_EC_MASK(error), __ATOMIC_SEQ_CST);
	if (channel->event_id)
		wake_notify(channel->event_id);
	channel->delivered = true;
	return true;
}

bool rejection_deliver_loss(struct error_channel *channel, enum kfd_dbg_trap_exception_code error)
{
	if (!deliver(channel, error))
		return false;
	channel->delivered_loss = true;
	return true;
}

void rejection_explain(struct error_channel *channel, const struct drm_aql_queue_status *status)
{
	char text[AQL_TEXT_BYTES];

	if (channel->explained)
		return;
	channel->explained = true;
	aql_queue_status_format(status, text, sizeof(text));
	gpu_report(channel->gpu, "%s", text);
}

bool rejection_report(struct error_channel *channel, const struct drm_aql_queue_status *status)
{
	rejection_explain(channel, status);

	/* ROCr pauses a failed queue and gives it no scratch, so earlier packets start first. */
	if (!(status->status & DRM_AQL_STATUS_BEST_EFFORT) && !channel->delivered &&
	    status->read_index < status->rejected_index)
		return false;
	deliver(channel, error_for(&status->violation));
	return true;
}
