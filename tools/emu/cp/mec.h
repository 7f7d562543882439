/* SPDX-License-Identifier: MIT */
/* The registers that halt and reset the compute micro engine (MEC), and its queues with it. */
#ifndef EMU_MEC_H
#define EMU_MEC_H

void mec_init(void);

#endif
