/* SPDX-License-Identifier: MIT */
/* The card's clocks. */
#ifndef EMU_CLOCK_H
#define EMU_CLOCK_H

#include "util.h"

/* The shader clock that the SMU reports. It has no effect on the model's speed. */
#define SHADER_CLOCK_MHZ	2304

void clock_init(void);
/* Returns the GPU's timestamp counter, which runs at 100 MHz and is not affected by resets. */
uint64_t clock_ticks(void);

#endif
