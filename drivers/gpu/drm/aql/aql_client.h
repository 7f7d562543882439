/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_CLIENT_H
#define AQL_CLIENT_H

#include <linux/sched.h>

#include "aql_queue.h"

/**
 * struct aql_client - All that belongs to an open file.
 * @adev: The device.
 * @vm: The address space.
 * @signals: The signals.
 * @queues: The queues.
 * @error_signal: The id to wake when the file is lost, or 0.
 * @lose_work: Stops the queues and fails the waits of a lost file.
 * @rescan_work: Looks for what interrupts should have announced.
 * @rescan_pause: Jiffies before it may do so again.
 * @pid: Who opened it, for messages.
 * @comm: Likewise.
 */
struct aql_client {
	struct aql_device *adev;
	struct aql_vm *vm;
	struct aql_signals signals;
	struct aql_queues queues;
	u32 error_signal;
	struct work_struct lose_work;
	struct delayed_work rescan_work;
	unsigned long rescan_pause;
	pid_t pid;
	char comm[TASK_COMM_LEN];
};

struct aql_client *aql_client_create(struct aql_device *adev, struct drm_file *file);
void aql_client_destroy(struct aql_client *client);

void aql_client_rescan(struct aql_client *client);
void aql_client_lose_to_reset(struct aql_client *client, u32 lost);

int aql_client_set_param(struct aql_client *client, const struct drm_aql_vm_set_param *args);
int aql_client_get_status(struct aql_client *client, struct drm_aql_vm_status *args);
void aql_client_print(struct aql_client *client, struct drm_printer *p);

#endif
