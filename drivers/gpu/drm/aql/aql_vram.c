// SPDX-License-Identifier: GPL-2.0-only
/* Ranges of VRAM. Those that the CPU need not reach come from the top. */

#include <drm/drm_managed.h>

#include "aql_compat.h"
#include "aql_device.h"
#include "aql_drm.h"
#include "aql_vram.h"

/* Page tables and queues for a hundred files or so, while VRAM is full of buffers. */
#define AQL_VRAM_RESERVE_BYTES	SZ_4M

struct aql_vram_heap {
	/* The allocator's offsets count from here. */
	u64 start;
	u64 visible;

	struct mutex lock; /* protects what follows */
	struct gpu_buddy buddy;
	u64 visible_used;
};

struct aql_vram {
	struct aql_vram_heap reserve, main;
	struct dmem_cgroup_region *region;
};

static void aql_vram_heap_fini(struct drm_device *drm, void *data)
{
	struct aql_vram_heap *heap = data;

	gpu_buddy_fini(&heap->buddy);
}

static int aql_vram_heap_init(struct aql_device *adev, struct aql_vram_heap *heap, u64 start,
			      u64 end)
{
	mutex_init(&heap->lock);
	heap->start = start;
	heap->visible = min(adev->info.vram_visible_end, end) - start;

	return gpu_buddy_init(&heap->buddy, end - start, AQL_HW_PAGE_SIZE) ?:
	       drmm_add_action_or_reset(&adev->drm, aql_vram_heap_fini, heap);
}

int aql_vram_init(struct aql_device *adev)
{
	u64 start = adev->info.vram_start, end = adev->info.vram_end;
	struct aql_vram *vram;

	vram = drmm_kzalloc(&adev->drm, sizeof(*vram), GFP_KERNEL);
	if (!vram)
		return -ENOMEM;

	vram->region = aql_dmem_register(&adev->drm, end - start);
	if (IS_ERR(vram->region))
		return PTR_ERR(vram->region);

	adev->vram = vram;
	return aql_vram_heap_init(adev, &vram->reserve, start, start + AQL_VRAM_RESERVE_BYTES) ?:
	       aql_vram_heap_init(adev, &vram->main, start + AQL_VRAM_RESERVE_BYTES, end);
}

void aql_vram_query(struct aql_device *adev, struct drm_aql_memory_info *info)
{
	struct aql_vram_heap *heap = &adev->vram->main;

	guard(mutex)(&heap->lock);
	info->vram_total = heap->buddy.size;
	info->vram_free = heap->buddy.avail;
	info->visible_total = heap->visible;
	info->visible_free = heap->visible - heap->visible_used;
}

static u64 aql_vram_visible_bytes(const struct aql_vram_range *range)
{
	struct aql_vram_heap *heap = range->heap;
	struct gpu_buddy_block *block;
	u64 bytes = 0;

	list_for_each_entry(block, &range->blocks, link) {
		u64 offset = gpu_buddy_block_offset(block);

		if (offset < heap->visible)
			bytes += min(gpu_buddy_block_size(&heap->buddy, block),
				     heap->visible - offset);
	}
	return bytes;
}

static int aql_vram_take_blocks(struct aql_vram_heap *heap, struct aql_vram_range *range,
				bool visible)
{
	bool confined = visible && heap->visible < heap->buddy.size;
	u64 end = confined ? heap->visible : heap->buddy.size;
	unsigned long flags = 0;

	if (confined)
		flags = GPU_BUDDY_RANGE_ALLOCATION;
	else if (!visible)
		flags = GPU_BUDDY_TOPDOWN_ALLOCATION;
	range->heap = heap;

	guard(mutex)(&heap->lock);

	if (range->size > (confined ? heap->visible - heap->visible_used : heap->buddy.avail))
		return -ENOMEM;
	if (gpu_buddy_alloc_blocks(&heap->buddy, 0, end, range->size, AQL_HW_PAGE_SIZE,
				   &range->blocks, flags))
		return -ENOMEM;

	heap->visible_used += aql_vram_visible_bytes(range);
	return 0;
}

static int aql_vram_list_extents(struct aql_vram_range *range)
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
		extent->address = range->heap->start + gpu_buddy_block_offset(block);
		extent->size = gpu_buddy_block_size(&range->heap->buddy, block);
		offset += extent->size;
	}
	return 0;
}

/* The range holds whatever its last owner left, and is charged to the caller's cgroup. */
int aql_vram_alloc(struct aql_device *adev, struct aql_vram_range *range, u64 size,
		   enum aql_vram_use use)
{
	struct aql_vram *vram = adev->vram;
	int err;

	*range = (struct aql_vram_range){ .size = size };
	INIT_LIST_HEAD(&range->blocks);

	if (size > vram->main.buddy.size ||
	    (vram->region && dmem_cgroup_try_charge(vram->region, size, &range->pool, NULL)))
		return -ENOMEM;

	err = aql_vram_take_blocks(&vram->main, range, use != AQL_VRAM_GPU);
	if (err && use == AQL_VRAM_KERNEL)
		err = aql_vram_take_blocks(&vram->reserve, range, true);
	if (!err)
		err = aql_vram_list_extents(range);
	if (err)
		aql_vram_free(range);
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

void aql_vram_free(struct aql_vram_range *range)
{
	struct aql_vram_heap *heap = range->heap;

	scoped_guard(mutex, &heap->lock) {
		heap->visible_used -= aql_vram_visible_bytes(range);
		gpu_buddy_free_list(&heap->buddy, &range->blocks, 0);
	}
	dmem_cgroup_uncharge(range->pool, range->size);
	kvfree(range->extents);
}
