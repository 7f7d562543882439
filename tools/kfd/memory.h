/* SPDX-License-Identifier: MIT */
/* KFD's allocations. A handle is the allocation's GPU address. */
#ifndef KFD_MEMORY_H
#define KFD_MEMORY_H

#include <linux/kfd_ioctl.h>

/* The mmap offset of an allocation that is to be anonymous memory. No buffer has it. */
#define MEMORY_ANONYMOUS_OFFSET	(1LL << 62)

int memory_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *args);
int memory_free(struct kfd_ioctl_free_memory_of_gpu_args *args);
int memory_map(struct kfd_ioctl_map_memory_to_gpu_args *args);
int memory_unmap(struct kfd_ioctl_unmap_memory_from_gpu_args *args);
void memory_forget_all(void);

#endif
