/* SPDX-License-Identifier: GPL-2.0-only */
/* Every difference between kernels. Kbuild probes the AQL_HAVE_* features. */
#ifndef AQL_COMPAT_H
#define AQL_COMPAT_H

#include <linux/dma-mapping.h>
#include <linux/pci.h>
#include <linux/slab.h>

#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_gem.h>
#include <drm/drm_gpuvm.h>

#ifndef kzalloc_obj
#define kzalloc_obj(object, gfp)	kcalloc(1, sizeof(object), gfp)
#endif

#ifndef DMA_ATTR_REQUIRE_COHERENT
#define DMA_ATTR_REQUIRE_COHERENT	0
#endif

#ifdef AQL_HAVE_BARE_NAMESPACE
#define AQL_IMPORT_DMA_BUF_NAMESPACE	MODULE_IMPORT_NS(DMA_BUF)
#else
#define AQL_IMPORT_DMA_BUF_NAMESPACE	MODULE_IMPORT_NS("DMA_BUF")
#endif

#ifdef AQL_HAVE_PCI_RESIZE_EXCLUDE
#define aql_pci_resize_resource		pci_resize_resource
#else
/* The older call does not put the BARs back if it fails. */
static inline int aql_pci_resize_resource(struct pci_dev *pdev, int bar, int size, int exclude_bars)
{
	return -EOPNOTSUPP;
}
#endif

#ifdef AQL_HAVE_GPU_BUDDY
#include <linux/gpu_buddy.h>
#else
#include <drm/drm_buddy.h>
#define gpu_buddy			drm_buddy
#define gpu_buddy_block			drm_buddy_block
#define gpu_buddy_init			drm_buddy_init
#define gpu_buddy_fini			drm_buddy_fini
#define gpu_buddy_alloc_blocks		drm_buddy_alloc_blocks
#define gpu_buddy_free_list		drm_buddy_free_list
#define gpu_buddy_block_offset		drm_buddy_block_offset
#define gpu_buddy_block_size		drm_buddy_block_size
#define GPU_BUDDY_RANGE_ALLOCATION	DRM_BUDDY_RANGE_ALLOCATION
#define GPU_BUDDY_TOPDOWN_ALLOCATION	DRM_BUDDY_TOPDOWN_ALLOCATION
#endif

static inline int aql_gpuvm_sm_map(struct drm_gpuvm *gpuvm, void *priv, u64 address, u64 size,
				   struct drm_gem_object *obj, u64 offset)
{
#ifdef AQL_HAVE_GPUVM_MAP_REQ
	const struct drm_gpuvm_map_req req = {
		.map.va = { .addr = address, .range = size },
		.map.gem = { .obj = obj, .offset = offset },
	};

	return drm_gpuvm_sm_map(gpuvm, priv, &req);
#else
	return drm_gpuvm_sm_map(gpuvm, priv, address, size, obj, offset);
#endif
}

#ifndef AQL_HAVE_GEM_HUGE_MOUNT
static inline int drm_gem_huge_mnt_create(struct drm_device *drm, const char *value)
{
	return 0;
}

static inline struct vfsmount *drm_gem_get_huge_mnt(struct drm_device *drm)
{
	return NULL;
}
#endif

#ifdef AQL_HAVE_DMEM
#include <linux/cgroup_dmem.h>

static inline struct dmem_cgroup_region *aql_dmem_register(struct drm_device *drm, u64 size)
{
#ifdef AQL_HAVE_DMEM_INIT
	const struct dmem_cgroup_init init = { .size = size };

	return drmm_cgroup_register_region(drm, "vram", &init);
#else
	return drmm_cgroup_register_region(drm, "vram", size);
#endif
}
#else
struct dmem_cgroup_pool_state;

static inline struct dmem_cgroup_region *aql_dmem_register(struct drm_device *drm, u64 size)
{
	return NULL;
}

static inline int dmem_cgroup_try_charge(struct dmem_cgroup_region *region, u64 size,
					 struct dmem_cgroup_pool_state **pool,
					 struct dmem_cgroup_pool_state **limit)
{
	return 0;
}

static inline void dmem_cgroup_uncharge(struct dmem_cgroup_pool_state *pool, u64 size)
{
}
#endif

static inline void aql_send_wedged_event(struct drm_device *drm)
{
#ifdef AQL_HAVE_WEDGED_EVENT
	drm_dev_wedged_event(drm, DRM_WEDGE_RECOVERY_REBIND | DRM_WEDGE_RECOVERY_BUS_RESET, NULL);
#else
	char event[] = { "WEDGED=rebind,bus-reset" }, *env[] = { event, NULL };

	kobject_uevent_env(&drm->primary->kdev->kobj, KOBJ_CHANGE, env);
#endif
}

#endif
