/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_VRAM_H
#define AQL_VRAM_H

#include <linux/types.h>

struct aql_device;
struct drm_aql_memory_info;

/* Who a range is for. */
enum aql_vram_use {
	AQL_VRAM_GPU,
	AQL_VRAM_CPU,		/* a client, which maps it */
	AQL_VRAM_KERNEL,	/* visible too, and to be had when clients have taken the rest */
};

struct aql_vram_range {
	struct aql_vram_heap *heap;
	struct list_head blocks;
	struct dmem_cgroup_pool_state *pool;
	u64 size;
	struct aql_extent *extents;
	size_t count;
};

int aql_vram_init(struct aql_device *adev);
void aql_vram_query(struct aql_device *adev, struct drm_aql_memory_info *info);

int aql_vram_alloc(struct aql_device *adev, struct aql_vram_range *range, u64 size,
		   enum aql_vram_use use);
int aql_vram_clear(struct aql_device *adev, const struct aql_vram_range *range, u32 epoch);
void aql_vram_free(struct aql_vram_range *range);

#endif
