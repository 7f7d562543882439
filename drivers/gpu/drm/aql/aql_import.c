// SPDX-License-Identifier: GPL-2.0-only
/* Buffers that borrow the system memory of another file, usually one on another card. */

#include <linux/file.h>

#include <drm/drm_drv.h>
#include <drm/drm_file.h>

#include "aql_drm.h"
#include "aql_gem.h"
#include "aql_import.h"

/* The original may outlive its file, but not its device. */
static void aql_import_put(struct aql_bo *bo)
{
	struct drm_device *drm = bo->origin->base.dev;

	aql_bo_put(bo->origin);
	drm_dev_put(drm);
}

static int aql_import_from(struct aql_bo_owner *owner, struct aql_bo *origin, u32 *handle)
{
	struct aql_bo *bo;
	int err;

	if (origin->kind != AQL_BO_SYSTEM)
		return -EINVAL;
	/* Each import takes IOMMU tables that nobody is charged for. */
	if (atomic64_read(&owner->bytes[AQL_BO_IMPORT]) >= PFN_PHYS(totalram_pages()))
		return -ENOMEM;

	bo = aql_bo_alloc(owner, AQL_BO_IMPORT, origin->base.size);
	if (IS_ERR(bo))
		return PTR_ERR(bo);

	drm_dev_get(origin->base.dev);
	drm_gem_object_get(&origin->base);
	bo->origin = origin;
	bo->pages = origin->pages;
	bo->put_pages = aql_import_put;

	err = aql_bo_map_dma(bo) ?: drm_gem_handle_create(owner->file, &bo->base, handle);
	aql_bo_put(bo);
	return err;
}

int aql_import_create(struct aql_bo_owner *owner, struct drm_aql_gem_import *args)
{
	struct drm_gem_object *obj;
	int err;

	CLASS(fd, source)(args->fd);

	if (args->flags)
		return -EINVAL;
	if (fd_empty(source) || fd_file(source)->f_op != owner->file->filp->f_op)
		return -EBADF;

	obj = drm_gem_object_lookup(fd_file(source)->private_data, args->source_handle);
	if (!obj)
		return -ENOENT;

	err = aql_import_from(owner, to_aql_bo(obj), &args->handle);
	drm_gem_object_put(obj);
	return err;
}
