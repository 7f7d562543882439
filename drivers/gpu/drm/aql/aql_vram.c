// SPDX-License-Identifier: GPL-2.0-only
/* Ranges of VRAM. Those that the CPU need not reach come from the top. */

#include <drm/drm_managed.h>

#include "aql_compat.h"
#include "aql_device.h"
#include "aql_drm.h"
#include "aql_vram.h"

struct aql_vram {
	/* The allocator's offsets count from here. */
	u64 start;
	u64 visible;
	struct dmem_cgroup_region *region;

	struct mutex lock; /* protects what follows */
	struct gpu_buddy buddy;
	u64 visible_used;
};

static void aql_vram_fini(struct drm_device *drm, void *data)
{
	struct aql_vram *vram = data;

	gpu_buddy_fini(&vram->buddy);
}

int aql_vram_init(struct aql_device *adev)
{
	const struct aql_hw_info *info = &adev->info;
	u64 size = info->vram_end - info->vram_start;
	struct aql_vram *vram;
	int err;

	vram = drmm_kzalloc(&adev->drm, sizeof(*vram), GFP_KERNEL);
	if (!vram)
		return -ENOMEM;

	mutex_init(&vram->lock);
	vram->start = info->vram_start;
	vram->visible = min(info->vram_visible_end - info->vram_start, size);
	vram->region = aql_dmem_register(&adev->drm, size);
	if (IS_ERR(vram->region))
		return PTR_ERR(vram->region);

	err = gpu_buddy_init(&vram->buddy, size, AQL_HW_PAGE_SIZE);
	if (err)
		return err;

	adev->vram = vram;
	return drmm_add_action_or_reset(&adev->drm, aql_vram_fini, vram);
}

void aql_vram_query(struct aql_device *adev, struct drm_aql_memory_info *info)
{
	struct aql_vram *vram = adev->vram;

	guard(mutex)(&vram->lock);
	info->vram_total = vram->buddy.size;
	info->vram_free = vram->buddy.avail;
	info->visible_total = vram->visible;
	info->visible_free = vram->visible - vram->visible_used;
}

static u64 aql_vram_visible_bytes(struct aql_vram *vram, struct list_head *blocks)
{
	struct gpu_buddy_block *block;
	u64 bytes = 0;

	list_for_each_entry(block, blocks, link) {
		u64 offset = gpu_buddy_block_offset(block);

		if (offset < vram->visible)
			bytes += min(gpu_buddy_block_size(&vram->buddy, block),
				     vram->visible - offset);
	}
	return bytes;
}

static int aql_vram_take_blocks(struct aql_vram *vram, struct aql_vram_range *range, bool visible)
{
	bool confined = visible && vram->visible < vram->buddy.size;
	u64 end = confined ? vram->visible : vram->buddy.size;
	unsigned long flags = 0;

	if (confined)
		flags = GPU_BUDDY_RANGE_ALLOCATION;
	else if (!visible)
		flags = GPU_BUDDY_TOPDOWN_ALLOCATION;

	guard(mutex)(&vram->lock);

	if (range->size > (confined ? vram->visible - vram->visible_used : vram->buddy.avail))
		return -ENOMEM;
	if (gpu_buddy_alloc_blocks(&vram->buddy, 0, end, range->size, AQL_HW_PAGE_SIZE,
				   &range->blocks, flags))
		return -ENOMEM;

	vram->visible_used += aql_vram_visible_bytes(vram, &range->blocks);
	return 0;
}

static int aql_vram_list_extents(struct aql_vram *vram, struct aql_vram_range *range)
{
	struct gpu_buddy_block *block;
	u64 offset = 0;

	range->extents = kvcalloc(list_count_nodes(&range->blocks), sizeof(*range->extents),
				  GFP_KERNEL_ACCOUNT);
	if (!range->extents)
		return -ENOMEM;

	list_for_each_entry(block, &range->blocks, link) {
		struct aql_extent *extent = &range->extents[range->count++];

		extent->offset = offset;
		extent->address = vram->start + gpu_buddy_block_offset(block);
		extent->size = gpu_buddy_block_size(&vram->buddy, block);
		offset += extent->size;
	}
	return 0;
}

/* The range holds whatever its last owner left, and is charged to the caller's cgroup. */
int aql_vram_alloc(struct aql_device *adev, struct aql_vram_range *range, u64 size, bool visible)
{
	struct aql_vram *vram = adev->vram;
	int err;

	*range = (struct aql_vram_range){ .size = size };
	INIT_LIST_HEAD(&range->blocks);

	if (size > vram->buddy.size ||
	    (vram->region && dmem_cgroup_try_charge(vram->region, size, &range->pool, NULL)))
		return -ENOMEM;

	err = aql_vram_take_blocks(vram, range, visible) ?: aql_vram_list_extents(vram, range);
	if (err)
		aql_vram_free(adev, range);
	return err;
}

int aql_vram_clear(struct aql_device *adev, const struct aql_vram_range *range, u32 epoch)
{
	struct aql_access access;
	int err;

	if (!aql_device_enter(adev, epoch, &access))
		return aql_device_error(adev);

	err = aql_sdma_clear(adev->hw, range->extents, range->count);
	if (err)
		aql_device_fail(adev, "the copy engine did not clear VRAM");
	aql_device_exit(adev, &access);

	return err ? -EIO : 0;
}

void aql_vram_free(struct aql_device *adev, struct aql_vram_range *range)
{
	struct aql_vram *vram = adev->vram;

	scoped_guard(mutex, &vram->lock) {
		vram->visible_used -= aql_vram_visible_bytes(vram, &range->blocks);
		gpu_buddy_free_list(&vram->buddy, &range->blocks, 0);
	}
	dmem_cgroup_uncharge(range->pool, range->size);
	kvfree(range->extents);
}
