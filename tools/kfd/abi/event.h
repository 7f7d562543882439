/* SPDX-License-Identifier: MIT */
/*
 * KFD's events, on which ROCr's threads sleep. Each is a signal of the driver, with the same id.
 *
 * The driver counts how often a signal has been woken. KFD calls that count, plus one, the event's
 * age. A waiter passes the age that it saw last, and so cannot miss a wake-up.
 */
#ifndef KFD_EVENT_H
#define KFD_EVENT_H

#include <stdint.h>

#include <linux/kfd_ioctl.h>

#include "gpu.h"

int event_create(void *arg);
int event_destroy(void *arg);
int event_set(void *arg);
int event_reset(void *arg);
int event_wait(void *arg);

/* Wakes the waiters of every signal event, who then look at their signals again. */
void event_wake_all(void);
/*
 * Reports @exception through every event of a KFD_IOC_EVENT_* @type. @lost_gpu is the GPU whose
 * loss it describes, or NULL if only a queue has failed.
 */
void event_raise(const struct gpu *lost_gpu, uint32_t type, const struct kfd_event_data *exception);

#endif
