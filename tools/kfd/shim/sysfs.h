/* SPDX-License-Identifier: MIT */
/* KFD's files in sysfs. Node 0 is all CPUs together; node n is GPU n - 1. */
#ifndef KFD_SYSFS_H
#define KFD_SYSFS_H

#include "../abi/gpu.h"

#define SYSFS_CLASS	"/sys/class/kfd"
#define SYSFS_DEVICES	"/sys/devices/virtual/kfd"
#define SYSFS_MODULE	"/sys/module/amdgpu"

/*
 * Writes those three directories as real files. Returns the directory that stands for "/", or
 * prints the cause and returns NULL.
 */
char *sysfs_create(const struct gpu *gpus, unsigned int count);

#endif
