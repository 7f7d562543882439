/* SPDX-License-Identifier: MIT */
/* The descriptors that stand in for /dev/kfd. Failures return a negative errno. */
#ifndef KFD_DEVICE_H
#define KFD_DEVICE_H

#include <stdbool.h>
#include <sys/types.h>

int device_open(int flags);
/* Whether @fd came from device_open(). */
bool device_owns(int fd);
/* Whether @request is one of KFD's, made on such a descriptor. */
bool device_owns_ioctl(int fd, unsigned long request);
/* Turns an mmap() of doorbells through /dev/kfd into one through the GPU's render node. */
int device_redirect_mmap(int *fd, off_t *offset);

#endif
