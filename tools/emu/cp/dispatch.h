/* SPDX-License-Identifier: MIT */
/* The dispatcher: places workgroups in wave slots and runs them on worker threads. */
#ifndef EMU_DISPATCH_H
#define EMU_DISPATCH_H

#include <sys/queue.h>

#include "blocks/discovery.h"
#include "isa/isa.h"

/* As many waves as one shader engine can hold. */
#define MAX_SCRATCH_SLOTS	512

/* A queue's scratch memory, which has @slots waves' worth for each shader engine. */
struct scratch {
	uint64_t base;
	uint32_t wave_bytes, slots;
	bool taken[MAX_SHADER_ENGINES][MAX_SCRATCH_SLOTS];
};

struct dispatch {
	/* From the command processor. */
	struct isa_launch launch;	/* what all groups have in common */
	uint32_t grid[3];		/* in work-items, none of them 0 */
	unsigned int vmid, priority, doorbell_id;
	const uint32_t *cu_masks;	/* one for each shader engine */
	struct scratch *scratch;	/* NULL if the kernel uses none */

	/* The dispatcher's own. */
	TAILQ_ENTRY(dispatch) link;
	bool waiting;			/* has groups that are yet to start */
	uint32_t next_group[3];
	unsigned int resident;
};

void dispatch_init(void);

/* Whether one whole group fits into a WGP. Only such a launch may be started. */
bool dispatch_fits(const struct isa_launch *launch);
unsigned int dispatch_group_waves(const struct isa_launch *launch);

/* Queues @dispatch for the worker threads. The engines are run again when it has finished. */
void dispatch_start(struct dispatch *dispatch);
bool dispatch_finished(const struct dispatch *dispatch);
void dispatch_kill(struct dispatch *dispatch);
bool dispatch_has_waves(void);

/* Fills all registers and LDS with junk. Every dispatch must have been killed, and settled. */
void dispatch_lose_contents(void);

void dispatch_invalidate_code(void);

/*
 * A TLB invalidation or a kill does not reach a group that is running on a worker thread until its
 * time slice ends. Returns true when all slices that began before such a change have ended.
 */
bool dispatch_settled(void);
/* Waits until dispatch_settled() is true, and drops the lock meanwhile. */
void dispatch_settle(void);

#endif
