/* SPDX-License-Identifier: MIT */
/* The layer's one thread. It sleeps until a GPU has an error or a wake-up to relay. */
#ifndef KFD_MONITOR_H
#define KFD_MONITOR_H

#include <stdint.h>

/* Starts the thread unless it runs. Gives the signal that queues are to wake on an error. */
int monitor_start(uint32_t *error_signal);
void monitor_forget(void);

#endif
