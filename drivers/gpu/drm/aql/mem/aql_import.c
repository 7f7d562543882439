// SPDX-License-Identifier: GPL-2.0-only
/* Buffers that borrow the system memory of another file, usually one on another card. */

#include <linux/file.h>

#include <drm/drm_drv.h>
#include <drm/drm_file.h>

#include "mem/aql_bo.h"

/* Releases the original, which may outlive its file but not its device. */
static void aql_import_put(struct aql_bo *bo)
{
	struct drm_device *drm = bo->origin->base.dev;

	aql_bo_put(bo->origin);
	drm_dev_put(drm);
}

static int aql_import_from(struct aql_client *client, struct aql_bo *origin, u32 *handle)
{
	struct aql_bo *bo;
	int err = -ENOMEM;

	if (origin->region != AQL_REGION_SYSTEM)
		return -EINVAL;

	bo = aql_bo_alloc(client, AQL_REGION_IMPORTED, origin->base.size);
	if (IS_ERR(bo))
		return PTR_ERR(bo);

	drm_dev_get(origin->base.dev);
	drm_gem_object_get(&origin->base);
	bo->origin = origin;
	bo->pages = origin->pages;
	bo->put_pages = aql_import_put;

	/* Imports take IOMMU tables that nobody is charged for. The total includes this one. */
	if (atomic64_read(&client->bytes[AQL_REGION_IMPORTED]) <= PFN_PHYS(totalram_pages()))
		err = aql_bo_map_dma(bo);
	if (!err)
		err = drm_gem_handle_create(client->file, &bo->base, handle);
	aql_bo_put(bo);
	return err;
}

int aql_gem_import_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct aql_client *client = file->driver_priv;
	struct drm_aql_gem_import *args = data;
	struct drm_gem_object *obj;
	int err;

	CLASS(fd, source)(args->fd);

	if (aql_client_error(client))
		return aql_client_error(client);
	if (args->flags)
		return -EINVAL;
	if (fd_empty(source) || fd_file(source)->f_op != file->filp->f_op)
		return -EBADF;

	obj = drm_gem_object_lookup(fd_file(source)->private_data, args->source_handle);
	if (!obj)
		return -ENOENT;

	err = aql_import_from(client, to_aql_bo(obj), &args->handle);
	drm_gem_object_put(obj);
	return err;
}
