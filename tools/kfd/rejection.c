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

static struct aql_amd_signal *inactive_signal(const struct queue *queue)
{
	return to_pointer(queue->descriptor->queue_inactive_signal);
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

int rejection_status(const struct queue *queue, struct drm_aql_queue_status *status)
{
	*status = (struct drm_aql_queue_status){ .queue_id = queue->id };
	return aql_ioctl(queue->gpu->device, DRM_IOCTL_AQL_QUEUE_STATUS, status);
}

/* Makes ROCr call the queue's error callback. False if that has to be tried again later. */
static bool deliver(struct queue *queue, enum queue_error error)
{
	struct aql_amd_signal *signal = inactive_signal(queue);
	__s64 found = 0;

	if (queue->delivered || !signal)
		return true;

	/* ROCr ends a scratch request by storing 0, which would erase the error. */
	if (!__atomic_compare_exchange_n(&signal->value, &found, error, false, __ATOMIC_SEQ_CST,
					 __ATOMIC_SEQ_CST) && found > 0 && found & SCRATCH_REQUESTS)
		return false;
	if (signal->event_mailbox_ptr)
		wake_notify(signal->event_id);
	queue->delivered = true;
	return true;
}

bool rejection_deliver_loss(struct queue *queue, enum queue_error error)
{
	/* ROCr listens for only one error on each queue. */
	if (queue->delivered || queue->paused || !inactive_signal(queue))
		return false;
	queue->delivered_loss = deliver(queue, error);
	return queue->delivered_loss;
}

void rejection_explain(struct queue *queue, const struct drm_aql_queue_status *status)
{
	char text[AQL_TEXT_BYTES];

	if (queue->explained)
		return;
	queue->explained = true;
	aql_queue_status_format(status, text, sizeof(text));
	gpu_report(queue->gpu, "%s", text);
}

bool rejection_report(struct queue *queue, const struct drm_aql_queue_status *status)
{
	rejection_explain(queue, status);

	/* After an error ROCr serves no scratch and pauses the queue, so let earlier packets go. */
	if (!(status->status & DRM_AQL_STATUS_BEST_EFFORT) && !queue->delivered &&
	    status->read_index < status->rejected_index)
		return false;
	return deliver(queue, error_for(&status->violation));
}

void rejection_explain_in_time(struct queue *queue)
{
	const struct aql_amd_signal *signal = inactive_signal(queue);
	struct drm_aql_queue_status status;

	if (queue->explained || !signal ||
	    !(__atomic_load_n(&signal->value, __ATOMIC_ACQUIRE) & PACKET_ERRORS))
		return;

	for (int ms = 0; ms < INTERRUPT_WAIT_MS && !rejection_status(queue, &status); ms++) {
		if (status.state == DRM_AQL_QUEUE_REJECTED)
			rejection_explain(queue, &status);
		if (status.state != DRM_AQL_QUEUE_RUNNING)
			return;
		usleep(1000);
	}
}
