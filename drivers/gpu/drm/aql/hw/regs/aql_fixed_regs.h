/* SPDX-License-Identifier: GPL-2.0-only */
/* Needed to find the discovery table. From amdgpu_discovery.c. */
#ifndef AQL_FIXED_REGS_H
#define AQL_FIXED_REGS_H

#include "aql_reg.h"

#define MM_INDEX						AQL_REG(FIXED, 0, 0x0000)
#define MM_DATA							AQL_REG(FIXED, 0, 0x0001)
#define MM_INDEX_HI						AQL_REG(FIXED, 0, 0x0006)
#define DRIVER_SCRATCH_0					AQL_REG(FIXED, 0, 0x0094)
#define DRIVER_SCRATCH_1					AQL_REG(FIXED, 0, 0x0095)
#define DRIVER_SCRATCH_2					AQL_REG(FIXED, 0, 0x0096)
#define RCC_CONFIG_MEMSIZE					AQL_REG(FIXED, 0, 0x0de3)
#define MP0_SMN_C2PMSG_33					AQL_REG(FIXED, 0, 0x16061)

#endif
