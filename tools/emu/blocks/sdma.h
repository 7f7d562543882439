/* SPDX-License-Identifier: MIT */
/* The two SDMA engines, each with eight queues. */
#ifndef EMU_SDMA_H
#define EMU_SDMA_H

#include "engine.h"

void sdma_init(void);
void sdma_reset(void);
void sdma_doorbell(uint32_t offset, uint64_t value);
enum progress sdma_step(void);

#endif
