/* SPDX-License-Identifier: MIT */
/* Dispatch by PM4: a queue's COMPUTE_ registers, and the packets that set and use them. */
#ifndef EMU_COMPUTE_H
#define EMU_COMPUTE_H

#include "cp/dispatch.h"
#include "cp/pm4.h"

/* From COMPUTE_DISPATCH_INITIATOR to COMPUTE_USER_DATA_15, which is also how an MQD holds them. */
#define COMPUTE_REGS		0x50
#define MQD_FIRST_COMPUTE_REG	1

struct compute {
	uint32_t regs[COMPUTE_REGS];
	unsigned int priority;
	/* The last dispatch and its CU masks. The next dispatch waits until it has finished. */
	struct dispatch dispatch;
	uint32_t cu_masks[MAX_SHADER_ENGINES];
};

extern const struct pm4_handler compute_handlers[PM4_OPCODES];

void compute_init(void);
/* Picks the mask of each shader engine out of an array of COMPUTE_REGS. */
void compute_cu_masks(const uint32_t *compute_regs, uint32_t masks[MAX_SHADER_ENGINES]);

#endif
