// SPDX-License-Identifier: MIT
#include "clock.h"
#include "regs.h"

#define NS_PER_TICK	10

static uint64_t start_ns;

uint64_t clock_ticks(void)
{
	return (now_ns() - start_ns) / NS_PER_TICK;
}

static uint32_t read_clock(enum reg reg)
{
	return clock_ticks() >> (reg == R_GOLDEN_TSC_COUNT_UPPER ? 32 : 0);
}

void clock_init(void)
{
	start_ns = now_ns();
	reg_hook(R_GOLDEN_TSC_COUNT_UPPER, 2, read_clock, NULL);
}
