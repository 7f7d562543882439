/* SPDX-License-Identifier: MIT */
/* Tells the user and the runtime why a queue has stopped. Callers hold the queues' lock. */
#ifndef KFD_REJECTION_H
#define KFD_REJECTION_H

#include <linux/kfd_ioctl.h>

#include "gpu.h"

/* How one queue's error reaches the runtime, and how far it has come. */
struct error_channel {
	const struct gpu *gpu;
	uint32_t queue_id;
	/* The runtime's word of KFD_EC_MASK() bits, or NULL, and the event that announces one. */
	uint64_t *payload;
	uint32_t event_id;
	/* The error has been printed. */
	bool explained;
	/* It has been stored to @payload. */
	bool delivered;
	/* What was stored stands for the loss of the whole GPU. */
	bool delivered_loss;
};

/* Asks the driver for the queue's status. */
int rejection_status(const struct error_channel *channel, struct drm_aql_queue_status *status);
/* Prints @status, unless the queue's error has been printed before. */
void rejection_explain(struct error_channel *channel, const struct drm_aql_queue_status *status);
/* Reports the GPU's loss through the queue's error callback. False if the queue cannot carry it. */
bool rejection_deliver_loss(struct error_channel *channel, enum kfd_dbg_trap_exception_code error);
/* Prints the rejection in @status and delivers it. False if that has to be tried again later. */
bool rejection_report(struct error_channel *channel, const struct drm_aql_queue_status *status);

#endif
