// SPDX-License-Identifier: GPL-2.0-only
/* The DRM core's ways to share buffers, none of which the driver allows. */
#include <fcntl.h>
#include <glob.h>

#include "fixtures.h"

GPU_FIXTURE(export);

static void require_no_prime(const struct gpu *gpu, uint32_t placement)
{
	struct drm_prime_handle prime = { .handle = gem_new(gpu, PAGE, placement), .fd = -1 };

	require_eq(-EOPNOTSUPP, gpu_ioctl(gpu, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime));
	require_eq(-1, prime.fd);
	require_eq(0, gem_close(gpu, prime.handle));
}

TEST_F(export, prime_is_refused)
{
	struct drm_prime_handle import = { .fd = eventfd_new() };

	require_no_prime(self->gpu, DRM_AQL_PLACEMENT_SYSTEM);
	require_no_prime(self->gpu, DRM_AQL_PLACEMENT_VRAM);
	EXPECT_EQ(-EOPNOTSUPP, gpu_ioctl(self->gpu, DRM_IOCTL_PRIME_FD_TO_HANDLE, &import));
}

/* A display server opens it, and may be its master, whom the core would allow flink. */
TEST_F(export, primary_node_is_no_client)
{
	struct drm_gem_flink flink = { .handle = 1 };
	struct gpu *primary = &(struct gpu){};
	char path[128], *text;
	glob_t nodes;

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/drm/card*", self->pci);
	ASSERT_EQ(0, glob(path, 0, NULL, &nodes));
	snprintf(path, sizeof(path), "/dev/dri/%s", basename(nodes.gl_pathv[0]));
	globfree(&nodes);
	primary->fd = open(path, O_RDWR | O_CLOEXEC);
	NEEDS(primary->fd >= 0, "access to the primary node");

	EXPECT_EQ(0, gpu_ioctl(primary, DRM_IOCTL_VERSION, &(struct drm_version){}));
	EXPECT_EQ(-EACCES, gpu_call(primary, GEM_CREATE, gem_create, .size = PAGE,
				    .placement = DRM_AQL_PLACEMENT_SYSTEM));
	text = gpu_fdinfo(primary);
	EXPECT_EQ(0, count_matches(text, "aql-pasid"));
	free(text);
	EXPECT_EQ(-EOPNOTSUPP, gpu_ioctl(primary, DRM_IOCTL_GEM_FLINK, &flink));
	EXPECT_EQ(0, flink.name);
	EXPECT_GT(0, gpu_ioctl(primary, DRM_IOCTL_GEM_OPEN, &(struct drm_gem_open){ .name = 1 }));
}

TEST_HARNESS_MAIN
