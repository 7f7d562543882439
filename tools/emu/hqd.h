/* SPDX-License-Identifier: MIT */
/* Hardware queue descriptors: loading, doorbells and dequeueing. */
#ifndef EMU_HQD_H
#define EMU_HQD_H

#include "engine.h"
#include "regs.h"

/* An HQD's registers as an array, which is also how an MQD holds them. */
#define HQD_REGS		(R_CP_HQD_PQ_WPTR_HI - R_CP_MQD_BASE_ADDR + 1)
#define HQD_REG(array, name)	((array)[R_CP_##name - R_CP_MQD_BASE_ADDR])
#define HQD_PAIR(array, name)	join(HQD_REG(array, name), HQD_REG(array, name##_HI))
#define MQD_FIRST_REG		0x80	/* in dwords */

void hqd_init(void);
void hqd_reset(void);
void hqd_reset_pipe(unsigned int pipe);
void hqd_doorbell(uint32_t offset, uint64_t value);
enum progress hqd_step(void);

#endif
