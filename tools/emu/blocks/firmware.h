/* SPDX-License-Identifier: MIT */
/* The firmware that the PSP has loaded, and the trusted memory region (TMR) that holds it. */
#ifndef EMU_FIRMWARE_H
#define EMU_FIRMWARE_H

#include "util.h"

/* The types of LOAD_IP_FW, from amdgpu's psp_gfx_if.h. */
enum firmware {
	FW_RLC_V = 7,
	FW_RLC_G = 8,
	FW_SMU = 18,
	FW_RLC_LIST_GPM = 20,
	FW_RLC_LIST_SRM = 21,
	FW_RLC_P = 25,
	FW_RLC_IRAM = 26,
	FW_MES = 33,
	FW_MES_STACK = 34,
	FW_RLC_DRAM = 48,
	FW_IMU_CODE = 68,
	FW_IMU_DATA = 69,
	FW_SDMA_THREAD0 = 71,
	FW_SDMA_THREAD1 = 72,
	FW_KIQ = 81,
	FW_KIQ_STACK = 82,
	FW_PFP = 87,
	FW_ME = 88,
	FW_MEC = 89,
	FW_PFP_STACK = 90,	/* of pipe 0, then of pipe 1 */
	FW_ME_STACK = 92,	/* likewise */
	FW_MEC_STACK = 94,	/* of pipes 0 to 3 */
	FW_TYPES = 98,
};

void firmware_reset(void);

void firmware_set_loaded(enum firmware type, uint32_t version);
bool firmware_loaded(enum firmware type);
/* Returns the version in the loaded image's header. */
uint32_t firmware_version(enum firmware type);

/* A @size of 0 removes the TMR. */
void firmware_set_tmr(uint64_t vram_offset, uint64_t size);
bool firmware_has_tmr(void);
bool firmware_tmr_contains(uint64_t vram_offset);

#endif
