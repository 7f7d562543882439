// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <amdgpu_drm.h>

#include "../abi/memory.h"
#include "../abi/process.h"
#include "device.h"
#include "rocr.h"

static int open_locked(int flags)
{
	int fd;

	if (process.device.fd < 0) {
		fd = memfd_create("aql-kfd", MFD_CLOEXEC);
		if (fd < 0)
			return -errno;
		fstat(fd, &process.device.identity);
		process.device.fd = fd;
	}
	fd = fcntl(process.device.fd, flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
	if (fd < 0)
		return -errno;
	process.device.latest_fd = fd;
	return fd;
}

int device_open(int flags)
{
	int fd = process_open_gpus();

	if (fd < 0)
		return fd;
	rocr_replace_functions();
	pthread_mutex_lock(&process.device.lock);
	fd = open_locked(flags);
	pthread_mutex_unlock(&process.device.lock);
	return fd;
}

bool device_owns_ioctl(int fd, unsigned long request)
{
	/* The console's ioctls have the same type as KFD's, but their size field is 0. */
	if (_IOC_TYPE(request) != AMDKFD_IOCTL_BASE || !_IOC_SIZE(request) || fd < 0)
		return false;
	/*
	 * No other file takes these requests, so it does not matter if the latest descriptor has
	 * since been reused. Comparing its number saves each wait an fstat().
	 */
	return fd == process.device.latest_fd || process_is_device(fd);
}

int device_answer_amdgpu(int fd, unsigned long request, void *arg)
{
	const struct gpu *gpu = request == DRM_IOCTL_AMDGPU_GEM_MMAP ? process_find_node(fd) : NULL;
	union drm_amdgpu_gem_mmap *args = arg;
	struct drm_aql_gem_info info;
	int err;

	if (!gpu)
		return 0;
	err = args ? aql_gem_info(gpu->device, args->in.handle, &info) : -EFAULT;
	if (err)
		return err;
	args->out.addr_ptr = memory_mark_offset(gpu, info.mmap_offset);
	return 1;
}

/* What is mapped through /dev/kfd is a GPU's doorbells or its flush page. */
static int redirect_registers(int *fd, off_t *offset)
{
	const struct gpu *gpu = process_find_gpu(*offset >> GPU_OFFSET_SHIFT);
	uint64_t target;

	if (!gpu)
		return -EINVAL;
	target = *offset & MEMORY_FLUSH_PAGE_TAG ? gpu->flush_mmap_offset :
						   gpu->doorbell_mmap_offset;
	if (!target)
		return -EINVAL;
	*fd = gpu->fd;
	*offset = (off_t)target;
	return 1;
}

int device_redirect_mmap(int *fd, off_t *offset)
{
	const struct gpu *gpu;
	uint64_t buffer_offset;
	uint32_t gpu_id;

	if (!memory_unmark_offset(*offset, &gpu_id, &buffer_offset))
		return process_is_device(*fd) ? redirect_registers(fd, offset) : 0;

	gpu = process_find_gpu(gpu_id);
	if (!gpu)
		return -EINVAL;
	*fd = gpu->fd;
	*offset = (off_t)buffer_offset;
	return 1;
}
