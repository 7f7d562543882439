// SPDX-License-Identifier: MIT
#include "card.h"
#include "compute.h"
#include "discovery.h"
#include "dispatch.h"
#include "engine.h"
#include "faults.h"
#include "gfx.h"
#include "hdp.h"
#include "hqd.h"
#include "hub.h"
#include "ih.h"
#include "nbio.h"
#include "options.h"
#include "pci.h"
#include "peer/peer.h"
#include "psp.h"
#include "regs.h"
#include "report.h"
#include "sdma.h"
#include "smu.h"
#include "vram.h"

/* Drivers keep off the card for 500 ms. */
#define MODE1_NS	(300 * NS_PER_MS)
#define NS_PER_TICK	10

static uint64_t born;
static uint64_t absent_until;	/* 0 outside a mode-1 reset */
static bool used;		/* since the last reset */

uint64_t card_clock(void)
{
	return (now_ns() - born) / NS_PER_TICK;
}

static uint32_t read_clock(enum reg reg)
{
	return card_clock() >> (reg == R_GOLDEN_TSC_COUNT_UPPER ? 32 : 0);
}

static void reset_blocks(void)
{
	regs_reset();
	pci_reset();
	nbio_reset();
	hdp_reset();
	psp_reset();
	smu_reset();
	hub_reset();
	ih_reset();
	gfx_reset();
	hqd_reset();
	sdma_reset();
	vbios_reset();
	mes_reset();
	rings_reset();
	dispatch_invalidate_code();
	absent_until = 0;
}

static void reset(void)
{
	reset_blocks();
	dispatch_settle();
	if (used) {
		dispatch_lose_contents();
		vram_lose();
		discovery_publish();
	}
	used = false;
}

void card_power_on(void)
{
	reset();
	if (opt.warm) {
		psp_leave_running();
		smu_start();
		gfx_power_up();
	}
}

void card_reset_function(void)
{
	counters.resets++;
	trace("# function-level reset");
	reset();
}

void card_reset_mode1(void)
{
	counters.resets++;
	trace("# mode-1 reset");
	reset();
	absent_until = now_ns() + MODE1_NS;
}

bool card_responds(void)
{
	if (absent_until && (injected.mode1_fails || now_ns() < absent_until))
		return false;
	absent_until = 0;
	if (!used)
		vram_await();
	used = true;
	return !injected.all_ones;
}

void card_init(void)
{
	born = now_ns();
	vram_init();
	discovery_init();
	regs_init();
	reg_hook(R_GOLDEN_TSC_COUNT_UPPER, 2, read_clock, NULL);
	nbio_init();
	psp_init();
	smu_init();
	hub_init();
	ih_init();
	gfx_init();
	hqd_init();
	compute_init();
	sdma_init();
	vbios_init();
	mes_init();
	dispatch_init();
	engines_start();
	discovery_publish();
	card_power_on();
}
