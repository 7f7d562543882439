/* SPDX-License-Identifier: MIT */
/* Tells the user and the runtime why a queue has stopped. Callers hold the queues' lock. */
#ifndef KFD_REJECTION_H
#define KFD_REJECTION_H

#include "queue.h"

/* What the command processor and trap handlers store to queue_inactive_signal, and ROCr reads. */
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
};

int rejection_status(const struct queue *queue, struct drm_aql_queue_status *status);
/* Prints @status, unless the queue has been explained before. */
void rejection_explain(struct queue *queue, const struct drm_aql_queue_status *status);
/* Reports the GPU's loss through the queue's error callback. False if the queue cannot carry it. */
bool rejection_deliver_loss(struct queue *queue, enum queue_error error);
/* Explains and delivers the rejection in @status. False if that has to be tried again later. */
bool rejection_report(struct queue *queue, const struct drm_aql_queue_status *status);
/* Explains a rejection that the runtime has heard of from the hardware itself. */
void rejection_explain_in_time(struct queue *queue);

#endif
