/* SPDX-License-Identifier: MIT */
/* The control channel. */
#ifndef EMU_CONTROL_H
#define EMU_CONTROL_H

/* Serves one client of @listener after another, on a thread of its own. */
void control_start(int listener);

#endif
