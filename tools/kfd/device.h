/* SPDX-License-Identifier: MIT */
/* What stands in for /dev/kfd. Functions return a negative errno. */
#ifndef KFD_DEVICE_H
#define KFD_DEVICE_H

#include <stdbool.h>
#include <sys/types.h>

int device_open(int flags);
bool device_owns(int fd);
bool device_owns_ioctl(int fd, unsigned long request);
int device_ioctl(unsigned long request, void *arg);
/* Turns a mapping of /dev/kfd, which is of doorbells, into one of a render node. */
int device_redirect_mmap(int *fd, off_t *offset);

#endif
