/* SPDX-License-Identifier: MIT */
/* Tells the user and the runtime why a queue has stopped. Callers hold the queues' lock. */
#ifndef KFD_REJECTION_H
#define KFD_REJECTION_H

#include <aql/hsa.h>

#include "gpu.h"

/* ROCr takes a queue's errors from its queue_inactive_signal. These are the hardware's codes. */
enum queue_error {
	QUEUE_ERROR_DIMENSIONS = 0x2,
	QUEUE_ERROR_ALLOCATION = 0x4,
	QUEUE_ERROR_CODE = 0x8,
	QUEUE_ERROR_FORMAT = 0x20,
	QUEUE_ERROR_ARGUMENT = 0x40,
	QUEUE_ERROR_REGISTERS = 0x80,
	QUEUE_ERROR_VENDOR_FORMAT = 0x100,
	QUEUE_ERROR_APERTURE = 0x20000000,
	QUEUE_ERROR_INSTRUCTION = 0x40000000,
	QUEUE_ERROR_TRAP = 0x80000000,
};

/* How one queue's error reaches the runtime, and how far it has come. */
struct error_channel {
	const struct gpu *gpu;
	uint32_t queue_id;
	struct aql_amd_queue *descriptor;
	/* The error has been printed. */
	bool explained;
	/* It has been stored to queue_inactive_signal. */
	bool delivered;
	/* What was stored stands for the loss of the whole GPU. */
	bool delivered_loss;
};

/* Asks the driver for the queue's status. */
int rejection_status(const struct error_channel *channel, struct drm_aql_queue_status *status);
/* Prints @status, unless the queue's error has been printed before. */
void rejection_explain(struct error_channel *channel, const struct drm_aql_queue_status *status);
/* Reports the GPU's loss through the queue's error callback. False if the queue cannot carry it. */
bool rejection_deliver_loss(struct error_channel *channel, enum queue_error error);
/* Prints the rejection in @status and delivers it. False if that has to be tried again later. */
bool rejection_report(struct error_channel *channel, const struct drm_aql_queue_status *status);
/*
 * Prints a rejection of which the hardware has told ROCr directly, before the program's callback
 * can abort. It waits up to a second for the driver to learn of it.
 */
void rejection_explain_in_time(struct error_channel *channel);

#endif
