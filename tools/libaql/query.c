// SPDX-License-Identifier: MIT
/* Asking the driver about a GPU. */
#include <string.h>

#include "internal.h"

static int query(struct aql_device *device, uint32_t type, void *answer, uint32_t size)
{
	struct drm_aql_query args = { .type = type, .pointer = (uintptr_t)answer, .size = size };
	int error = libaql_ioctl(device, DRM_IOCTL_AQL_QUERY, &args);

	return error ? libaql_fail_ioctl(device, 0, error, "cannot query the GPU") : 0;
}

int libaql_query_constants(struct aql_device *device)
{
	return query(device, DRM_AQL_QUERY_DEVICE, &device->info, sizeof(device->info)) ?:
	       query(device, DRM_AQL_QUERY_LIMITS, &device->limits, sizeof(device->limits));
}

int aql_device_fd(const struct aql_device *device)
{
	return device->fd;
}

const struct drm_aql_device_info *aql_device_info(const struct aql_device *device)
{
	return &device->info;
}

const struct drm_aql_limits *aql_device_limits(const struct aql_device *device)
{
	return &device->limits;
}

int aql_device_memory(struct aql_device *device, struct drm_aql_memory_info *memory,
		      size_t struct_size)
{
	memset(memory, 0, struct_size);
	return query(device, DRM_AQL_QUERY_MEMORY, memory, struct_size);
}

int aql_device_clocks(struct aql_device *device, struct drm_aql_clocks *clocks, size_t struct_size)
{
	memset(clocks, 0, struct_size);
	return query(device, DRM_AQL_QUERY_CLOCKS, clocks, struct_size);
}

int aql_device_status(struct aql_device *device, struct drm_aql_vm_status *status,
		      size_t struct_size)
{
	struct drm_aql_vm_status whole = {};
	int error = libaql_ioctl(device, DRM_IOCTL_AQL_VM_STATUS, &whole);

	libaql_copy_sized(status, struct_size, &whole, sizeof(whole));
	return error ? libaql_fail_ioctl(device, 0, error, "cannot get the file's status") : 0;
}
