/* SPDX-License-Identifier: MIT */
/* The thread that reports the GPUs' errors to the runtime, and relays wake-ups (see wake.h). */
#ifndef KFD_MONITOR_H
#define KFD_MONITOR_H

/* Starts the thread unless it runs already. A failure is final. */
int monitor_start(void);

#endif
