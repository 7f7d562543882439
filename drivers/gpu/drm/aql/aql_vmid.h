/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_VMID_H
#define AQL_VMID_H

#include <linux/bits.h>
#include <linux/ktime.h>
#include <linux/workqueue.h>

#include "aql_domain.h"
#include "hw/aql_hw.h"

struct aql_device;

/**
 * struct aql_context - An address space, as the hardware runs it.
 * @adev: The device.
 * @epoch: The boot in which its page tables were written.
 * @domain: Whom it may share the shader cores with.
 * @resume_work: Its owner's. Queued when the address space is stopped and has work.
 * @config: What its VMID is set to. Changes only while it has no queue.
 * @vmid: The VMID that it holds, or 0. Under &aql_vmids.lock. It is kept when the
 *	last queue leaves, until somebody else needs it.
 * @resident: Its queues on HQDs. This and what follows are under &aql_sched.lock.
 * @resident_ns: The time that its queues spent on HQDs which they have left.
 * @left_at: When the last one left.
 * @stops: Calls of aql_sched_stop_context() that have not been undone.
 * @guilty: One of its queues would not stop.
 */
struct aql_context {
	struct aql_device *adev;
	u32 epoch;
	struct aql_domain domain;
	struct work_struct resume_work;
	struct aql_vmid_config config;
	u32 vmid;

	u32 resident;
	u64 resident_ns;
	ktime_t left_at;
	unsigned int stops;
	bool guilty;
};

#define AQL_FLUSH_HDP		BIT(0)	/* the CPU's writes to VRAM */
#define AQL_FLUSH_TLB		BIT(1)
#define AQL_FLUSH_CACHES	BIT(2)

int aql_vmid_init(struct aql_device *adev);
void aql_vmid_abort(struct aql_device *adev);

bool aql_vmid_available(const struct aql_context *context);
int aql_vmid_acquire(struct aql_context *context);
int aql_vmid_release(struct aql_context *context);
int aql_vmid_flush(struct aql_context *context, unsigned int what);

#endif
