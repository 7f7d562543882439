/* SPDX-License-Identifier: MIT */
/* KFD's ioctls. Like all of their handlers, this returns 0 or a negative errno. */
#ifndef KFD_IOCTL_H
#define KFD_IOCTL_H

int ioctl_dispatch(unsigned long request, void *arg);

#endif
