/* SPDX-License-Identifier: MIT */
/* The security processor, which loads all firmware. */
#ifndef EMU_PSP_H
#define EMU_PSP_H

void psp_init(void);
void psp_reset(void);
/* Puts the PSP in the state that an earlier driver leaves behind, with its secure OS running. */
void psp_leave_running(void);

#endif
