/* SPDX-License-Identifier: MIT */
/* The GPUs that a process sees, each through one open file. */
#ifndef KFD_GPU_H
#define KFD_GPU_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <libaql.h>

#define MAX_GPUS	16
#define PAGE_BYTES	4096ULL
#define PAGE_ALIGN(x)	(((x) + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1))

struct gpu {
	struct aql_device *device;
	int fd;
	unsigned int index;
	/* KFD's name for the GPU; never 0. */
	uint32_t id;
	dev_t node;
	char name[20];
	struct drm_aql_device_info info;
	struct drm_aql_limits limits;
	uint64_t vram_bytes;
	/* Known once the GPU has had a queue. */
	uint64_t doorbell_mmap_offset;
};

/* Constant from the first gpu_discover() on, until a fork. */
extern struct gpu gpus[MAX_GPUS];
extern unsigned int gpu_count;

#define for_each_gpu(gpu) for (struct gpu *gpu = gpus; gpu < gpus + gpu_count; gpu++)

int gpu_discover(void);
void gpu_forget_all(void);
struct gpu *gpu_by_id(uint32_t id);

/* One line on stderr. The runtimes drop errno, so this is how a cause reaches the user. */
void gpu_report(const struct gpu *gpu, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

static inline void *to_pointer(uint64_t address)
{
	return (void *)(uintptr_t)address;
}

#endif
