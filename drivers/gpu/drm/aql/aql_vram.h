/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_VRAM_H
#define AQL_VRAM_H

#include <linux/types.h>

struct aql_device;
struct drm_aql_memory_info;

struct aql_vram_range {
	struct list_head blocks;
	struct dmem_cgroup_pool_state *pool;
	u64 size;
	struct aql_extent *extents;
	size_t count;
};

int aql_vram_init(struct aql_device *adev);
void aql_vram_query(struct aql_device *adev, struct drm_aql_memory_info *info);

int aql_vram_alloc(struct aql_device *adev, struct aql_vram_range *range, u64 size, bool visible);
int aql_vram_clear(struct aql_device *adev, const struct aql_vram_range *range, u32 epoch);
void aql_vram_free(struct aql_device *adev, struct aql_vram_range *range);

#endif
