// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "rejection.h"
#include "wake.h"

#define PACKET_ERRORS	(QUEUE_ERROR_DIMENSIONS | QUEUE_ERROR_ALLOCATION | QUEUE_ERROR_CODE | \
			 QUEUE_ERROR_FORMAT | QUEUE_ERROR_ARGUMENT | QUEUE_ERROR_REGISTERS | \
			 QUEUE_ERROR_VENDOR_FORMAT)
#define SCRATCH_REQUESTS (AQL_INACTIVE_SCRATCH_WAVE64 | AQL_INACTIVE_SCRATCH_WAVE32 | \
			  AQL_INACTIVE_SCRATCH_RELEASE)

/* How long the kernel gets to handle the interrupt that follows the hardware's store. */
#define INTERRUPT_WAIT_MS	1000

static struct aql_amd_signal *inactive_signal(const struct error_channel *channel)
{
	return to_pointer(channel->descriptor->queue_inactive_signal);
}

/* The error that the hardware gives for such a packet, or the nearest where it has none. */
static enum queue_error error_for(const struct drm_aql_violation *violation)
{
	if (violation->rule == DRM_AQL_RULE_REGISTERS)
		return QUEUE_ERROR_REGISTERS;
	if (violation->rule == DRM_AQL_RULE_VENDOR_FORMAT)
		return QUEUE_ERROR_VENDOR_FORMAT;
	if (violation->rule == DRM_AQL_RULE_RESERVED)
		return QUEUE_ERROR_FORMAT;

	switch (violation->field) {
	case DRM_AQL_FIELD_NONE:
	case DRM_AQL_FIELD_HEADER:
		return QUEUE_ERROR_FORMAT;
	case DRM_AQL_FIELD_SETUP:
		return QUEUE_ERROR_DIMENSIONS;
	case DRM_AQL_FIELD_PRIVATE_SEGMENT_SIZE:
	case DRM_AQL_FIELD_GROUP_SEGMENT_SIZE:
		return QUEUE_ERROR_ALLOCATION;
	case DRM_AQL_FIELD_KERNEL_OBJECT:
		return QUEUE_ERROR_CODE;
	default:
		return QUEUE_ERROR_ARGUMENT;
	}
}

int rejection_status(const struct error_channel *channel, struct drm_aql_queue_status *status)
{
	return aql_raw_queue_status(channel->gpu->device, channel->queue_id, status);
}

/* Makes ROCr call the queue's error callback. False if that has to be tried again later. */
static bool deliver(struct error_channel *channel, enum queue_error error)
{
	struct aql_amd_signal *signal = inactive_signal(channel);
	__s64 found = 0;

	if (channel->delivered || !signal)
		return true;

	/* Wait out a scratch request: ROCr ends it by storing 0, which would erase the error. */
	if (!__atomic_compare_exchange_n(&signal->value, &found, error, false, __ATOMIC_SEQ_CST,
					 __ATOMIC_SEQ_CST) && found > 0 && found & SCRATCH_REQUESTS)
		return false;
	if (signal->event_mailbox_ptr)
		wake_notify(signal->event_id);
	channel->delivered = true;
	return true;
}

bool rejection_deliver_loss(struct error_channel *channel, enum queue_error error)
{
	/* ROCr listens for only one error on each queue. */
	if (channel->delivered || !inactive_signal(channel))
		return false;
	channel->delivered_loss = deliver(channel, error);
	return channel->delivered_loss;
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
	return deliver(channel, error_for(&status->violation));
}

void rejection_explain_in_time(struct error_channel *channel)
{
	const struct aql_amd_signal *signal = inactive_signal(channel);
	struct drm_aql_queue_status status;

	if (channel->explained || !signal ||
	    !(__atomic_load_n(&signal->value, __ATOMIC_ACQUIRE) & PACKET_ERRORS))
		return;

	for (int ms = 0; ms < INTERRUPT_WAIT_MS && !rejection_status(channel, &status); ms++) {
		if (status.state == DRM_AQL_QUEUE_REJECTED)
			rejection_explain(channel, &status);
		if (status.state != DRM_AQL_QUEUE_RUNNING)
			return;
		usleep(1000);
	}
}
