/* SPDX-License-Identifier: MIT */
/* KFD's events. An event's id is its driver signal's, and its age is the wake count plus one. */
#ifndef KFD_EVENT_H
#define KFD_EVENT_H

#include <stdint.h>

#include <linux/kfd_ioctl.h>

#include "gpu.h"

int event_create(struct kfd_ioctl_create_event_args *args);
int event_destroy(struct kfd_ioctl_destroy_event_args *args);
int event_set(struct kfd_ioctl_set_event_args *args);
int event_reset(struct kfd_ioctl_reset_event_args *args);
int event_wait(struct kfd_ioctl_wait_events_args *args);

/* Wakes the waiters of every signal event, who then look at their signals again. */
void event_wake_all(void);
/* Reports the loss of @gpu, as @exception, through every event of a KFD_IOC_EVENT_* @type. */
void event_raise(const struct gpu *gpu, uint32_t type, const struct kfd_event_data *exception);
void event_forget_all(void);

#endif
