/* SPDX-License-Identifier: MIT */
/* KFD's files in sysfs. Node 0 is all CPUs together; node n is GPU n - 1. */
#ifndef KFD_SYSFS_H
#define KFD_SYSFS_H

#include <stdbool.h>

#define TOPOLOGY_ROOT	"/sys/devices/virtual/kfd/kfd/topology/"
#define TOPOLOGY_NODES	TOPOLOGY_ROOT "nodes"

/* Whether the layer answers for @path. */
bool sysfs_has(const char *path);
/* A descriptor from which the file can be read, or a negative errno. */
int sysfs_open(const char *path);

#endif
