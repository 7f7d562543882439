// SPDX-License-Identifier: GPL-2.0-only
/* The device node: open, close, fdinfo, and which of DRM's own ioctls it serves. */

#include <linux/module.h>

#include <drm/drm_file.h>
#include <drm/drm_ioctl.h>
#include <drm/drm_print.h>

#include "aql_client.h"
#include "aql_device.h"
#include "aql_file.h"
#include "aql_status.h"

int aql_file_open(struct drm_device *drm, struct drm_file *file)
{
	struct aql_client *client = aql_client_create(to_aql_device(drm), file);

	if (IS_ERR(client))
		return PTR_ERR(client);

	file->driver_priv = client;
	return 0;
}

void aql_file_close(struct drm_device *drm, struct drm_file *file)
{
	aql_client_destroy(file->driver_priv);
}

void aql_file_show_fdinfo(struct drm_printer *p, struct drm_file *file)
{
	struct aql_client *client = file->driver_priv;

	/* The hardware does not say when waves run, only which queues it holds. */
	drm_printf(p, "drm-engine-compute:\t%llu ns\n",
		   aql_sched_resident_ns(&client->vm->context));
	drm_printf(p, "drm-engine-capacity-compute:\t%u\n", client->adev->info.hqds);
	aql_bo_owner_print(client->vm->owner, p);
	aql_client_print(client, p);
	aql_status_print(&client->queues, p);
}

/* Importers would expect fences, which a queue that its owner can stall cannot give. */
static bool aql_file_ioctl_shares(unsigned int cmd)
{
	switch (_IOC_NR(cmd)) {
	case _IOC_NR(DRM_IOCTL_GEM_FLINK):
	case _IOC_NR(DRM_IOCTL_GEM_OPEN):
	case _IOC_NR(DRM_IOCTL_PRIME_HANDLE_TO_FD):
	case _IOC_NR(DRM_IOCTL_PRIME_FD_TO_HANDLE):
		return _IOC_TYPE(cmd) == DRM_IOCTL_BASE;
	default:
		return false;
	}
}

static long aql_file_ioctl(struct file *filp, unsigned int cmd, unsigned long arg)
{
	return aql_file_ioctl_shares(cmd) ? -EOPNOTSUPP : drm_ioctl(filp, cmd, arg);
}

#ifdef CONFIG_COMPAT
static long aql_file_compat_ioctl(struct file *filp, unsigned int cmd, unsigned long arg)
{
	return aql_file_ioctl_shares(cmd) ? -EOPNOTSUPP : drm_compat_ioctl(filp, cmd, arg);
}
#else
#define aql_file_compat_ioctl NULL
#endif

const struct file_operations aql_file_operations = {
	.owner = THIS_MODULE,
	.open = drm_open,
	.release = drm_release,
	.unlocked_ioctl = aql_file_ioctl,
	.compat_ioctl = aql_file_compat_ioctl,
	.mmap = drm_gem_mmap,
	.llseek = noop_llseek,
	.show_fdinfo = drm_show_fdinfo,
	.fop_flags = FOP_UNSIGNED_OFFSET,
};
