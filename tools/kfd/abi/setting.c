// SPDX-License-Identifier: MIT
#include <errno.h>

#include <linux/kfd_ioctl.h>

#include "process.h"
#include "queue.h"
#include "setting.h"

/* The address space stays that of the layer's own file; see MEMORY_OFFSET_MARK. */
int setting_acquire_vm(void *arg)
{
	struct kfd_ioctl_acquire_vm_args *args = arg;
	const struct gpu *gpu = process_find_gpu(args->gpu_id);

	return gpu && gpu == process_find_node((int)args->drm_fd) ? 0 : -EINVAL;
}

/* The runtime tells a debugger that it has started or stopped. None can be attached. */
int setting_enable_runtime(void *arg)
{
	struct kfd_ioctl_runtime_enable_args *args = arg;

	args->capabilities_mask = 0;
	if (!(args->mode_mask & KFD_RUNTIME_ENABLE_MODE_ENABLE_MASK)) {
		process.runtime_enabled = false;
		return 0;
	}
	if (!process.runtime_enabled && queue_exists())
		return -EEXIST;
	return atomic_exchange(&process.runtime_enabled, true) ? -EBUSY : 0;
}

/* XNACK is the retrying of faults, which this chip lacks. A negative mode only asks. */
int setting_xnack_mode(void *arg)
{
	struct kfd_ioctl_set_xnack_mode_args *args = arg;

	if (args->xnack_enabled >= 0 && queue_exists())
		return -EBUSY;
	if (args->xnack_enabled > 0)
		return -EPERM;
	args->xnack_enabled = 0;
	return 0;
}

static int check_gpu(uint32_t id)
{
	return process_find_gpu(id) ? 0 : -EINVAL;
}

/* This has no effect under amdkfd either: on this chip caching is chosen for each page. */
int setting_memory_policy(void *arg)
{
	const struct kfd_ioctl_set_memory_policy_args *args = arg;

	if (args->default_policy > KFD_IOC_CACHE_POLICY_NONCOHERENT ||
	    args->alternate_policy > KFD_IOC_CACHE_POLICY_NONCOHERENT)
		return -EINVAL;
	return check_gpu(args->gpu_id);
}

/* Nor has this, since each queue's amd_queue_t says where its scratch is. */
int setting_scratch_backing(void *arg)
{
	const struct kfd_ioctl_set_scratch_backing_va_args *args = arg;

	return check_gpu(args->gpu_id);
}

/* Nor has this. The driver reports traps itself, which is all that ROCr's handler is for. */
int setting_trap_handler(void *arg)
{
	const struct kfd_ioctl_set_trap_handler_args *args = arg;

	return check_gpu(args->gpu_id);
}
