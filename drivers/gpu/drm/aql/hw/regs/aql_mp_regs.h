/* SPDX-License-Identifier: GPL-2.0-only */
/* From asic_reg/mp/mp_13_0_0. */
#ifndef AQL_MP_REGS_H
#define AQL_MP_REGS_H

#include "aql_reg.h"

#define MP0_SMN_C2PMSG_35					AQL_REG(MP0, 0, 0x0063)
#define MP0_SMN_C2PMSG_36					AQL_REG(MP0, 0, 0x0064)
#define MP0_SMN_C2PMSG_64					AQL_REG(MP0, 0, 0x0080)
#define MP0_SMN_C2PMSG_67					AQL_REG(MP0, 0, 0x0083)
#define MP0_SMN_C2PMSG_69					AQL_REG(MP0, 0, 0x0085)
#define MP0_SMN_C2PMSG_70					AQL_REG(MP0, 0, 0x0086)
#define MP0_SMN_C2PMSG_71					AQL_REG(MP0, 0, 0x0087)
#define MP0_SMN_C2PMSG_81					AQL_REG(MP0, 0, 0x0091)
#define MP1_SMN_C2PMSG_53					AQL_REG(MP1, 0, 0x0275)
#define MP1_SMN_C2PMSG_54					AQL_REG(MP1, 0, 0x0276)
#define MP1_SMN_C2PMSG_66					AQL_REG(MP1, 0, 0x0282)
#define MP1_SMN_C2PMSG_75					AQL_REG(MP1, 0, 0x028b)
#define MP1_SMN_C2PMSG_82					AQL_REG(MP1, 0, 0x0292)
#define MP1_SMN_C2PMSG_90					AQL_REG(MP1, 0, 0x029a)

#endif
