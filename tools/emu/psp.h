/* SPDX-License-Identifier: MIT */
/* The security processor, which loads all firmware. */
#ifndef EMU_PSP_H
#define EMU_PSP_H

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

void psp_init(void);
void psp_reset(void);
void psp_leave_running(void);

bool psp_has_loaded(enum firmware type);
/* The version in the loaded image's header. */
uint32_t psp_firmware_version(enum firmware type);
/* Whether @vram_offset lies in the trusted memory region. */
bool psp_protects(uint64_t vram_offset);

#endif
