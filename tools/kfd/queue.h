/* SPDX-License-Identifier: MIT */
/* KFD's queues, each an AQL queue of the driver. */
#ifndef KFD_QUEUE_H
#define KFD_QUEUE_H

#include <aql/hsa.h>
#include <linux/kfd_ioctl.h>

#include "gpu.h"

/* The mmap offset of a GPU's doorbells in /dev/kfd is its id, shifted by this. */
#define QUEUE_DOORBELL_SHIFT	32

struct queue {
	struct queue *next;
	struct gpu *gpu;
	/* The driver's id is per file; the runtime's is per process. */
	uint32_t id;
	uint32_t kfd_id;
	struct aql_amd_queue *descriptor;
	uint64_t ring_address;
	uint32_t ring_bytes;
	uint64_t save_area;
	bool paused;
	/* The error that stopped the queue has been printed; it has reached the runtime. */
	bool explained;
	bool delivered;
	/* What was delivered is the loss of the whole GPU. */
	bool delivered_loss;
};

int queue_create(struct kfd_ioctl_create_queue_args *args, uint32_t error_signal);
int queue_destroy(struct kfd_ioctl_destroy_queue_args *args);
int queue_update(struct kfd_ioctl_update_queue_args *args);
int queue_set_cu_mask(struct kfd_ioctl_set_cu_mask_args *args);
int queue_allocate_gws(struct kfd_ioctl_alloc_queue_gws_args *args);

/* Calls @visit, under the queues' lock, until it has seen them all. True if any call was. */
bool queue_visit(const struct gpu *gpu, bool (*visit)(struct queue *queue, void *data),
		 void *data);
void queue_forget_all(void);

#endif
