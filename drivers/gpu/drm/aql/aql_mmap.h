/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What buffers and doorbells have in common: their pages are inserted by fault
 * handlers, so that they can be withdrawn, and they never leave their file.
 */
#ifndef AQL_MMAP_H
#define AQL_MMAP_H

#include <linux/mm.h>

#include <drm/drm_gem.h>

static inline int aql_mmap_prepare(struct drm_gem_object *obj, struct vm_area_struct *vma)
{
	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;

	vm_flags_set(vma, VM_IO | VM_PFNMAP | VM_DONTEXPAND | VM_DONTDUMP);
	return 0;
}

/* Which page of the object has faulted. */
static inline pgoff_t aql_mmap_page(const struct vm_fault *vmf)
{
	struct drm_gem_object *obj = vmf->vma->vm_private_data;

	return vmf->pgoff - drm_vma_node_start(&obj->vma_node);
}

#endif
