// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "device.h"
#include "event.h"
#include "gpu.h"
#include "loss.h"
#include "memory.h"
#include "monitor.h"
#include "queue.h"
#include "wake.h"

/* 1.14 brings event ages, without which waiters spin. 1.15 promises sharing by dma-buf. */
#define KFD_MINOR_VERSION	14

/* Every open is a duplicate of one empty file, by whose inode the others are known. */
static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;
static int device_fd = -1;
static struct stat device_file;
static int latest_fd = -1;

/* As under amdkfd, a child starts with nothing. Its copies of the layer's objects just lapse. */
static void forget_in_child(void)
{
	if (device_fd >= 0)
		close(device_fd);
	device_fd = -1;
	latest_fd = -1;
	pthread_mutex_init(&open_lock, NULL);
	monitor_forget();
	loss_forget_all();
	queue_forget_all();
	event_forget_all();
	wake_forget_all();
	memory_forget_all();
	gpu_forget_all();
}

/* From the start, because reading the topology opens the GPUs too. */
__attribute__((constructor)) static void follow_forks(void)
{
	pthread_atfork(NULL, NULL, forget_in_child);
}

static int open_locked(int flags)
{
	int fd;

	if (device_fd < 0) {
		fd = memfd_create("aql-kfd", MFD_CLOEXEC);
		if (fd < 0)
			return -errno;
		fstat(fd, &device_file);
		__atomic_store_n(&device_fd, fd, __ATOMIC_RELEASE);
	}
	fd = fcntl(device_fd, flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
	if (fd < 0)
		return -errno;
	__atomic_store_n(&latest_fd, fd, __ATOMIC_RELAXED);
	return fd;
}

int device_open(int flags)
{
	int fd = gpu_discover();

	if (fd < 0)
		return fd;
	pthread_mutex_lock(&open_lock);
	fd = open_locked(flags);
	pthread_mutex_unlock(&open_lock);
	return fd;
}

bool device_owns(int fd)
{
	struct stat file;

	return fd >= 0 && __atomic_load_n(&device_fd, __ATOMIC_ACQUIRE) >= 0 && !fstat(fd, &file) &&
	       file.st_dev == device_file.st_dev && file.st_ino == device_file.st_ino;
}

bool device_owns_ioctl(int fd, unsigned long request)
{
	/* The console shares KFD's letter, but its requests give no size. */
	if (_IOC_TYPE(request) != AMDKFD_IOCTL_BASE || !_IOC_SIZE(request) || fd < 0)
		return false;
	/* So a number that may have been reused will do, and saves each wait a system call. */
	return fd == __atomic_load_n(&latest_fd, __ATOMIC_RELAXED) || device_owns(fd);
}

int device_redirect_mmap(int *fd, off_t *offset)
{
	const struct gpu *gpu = gpu_by_id(*offset >> QUEUE_DOORBELL_SHIFT);

	if (!gpu || !gpu->doorbell_mmap_offset)
		return -EINVAL;
	*fd = gpu->fd;
	*offset = (off_t)gpu->doorbell_mmap_offset;
	return 0;
}

static int get_version(struct kfd_ioctl_get_version_args *args)
{
	args->major_version = KFD_IOCTL_MAJOR_VERSION;
	args->minor_version = KFD_MINOR_VERSION;
	return 0;
}

static int get_apertures(struct kfd_ioctl_get_process_apertures_new_args *args)
{
	struct kfd_process_device_apertures *out =
		to_pointer(args->kfd_process_device_apertures_ptr);
	uint32_t room = args->num_of_nodes;

	args->num_of_nodes = room && room < gpu_count ? room : gpu_count;
	for (uint32_t i = 0; room && i < args->num_of_nodes; i++) {
		const struct drm_aql_device_info *info = &gpus[i].info;

		out[i] = (struct kfd_process_device_apertures){
			.lds_base = info->lds_aperture,
			.lds_limit = info->lds_aperture + info->aperture_bytes - 1,
			.scratch_base = info->scratch_aperture,
			.scratch_limit = info->scratch_aperture + info->aperture_bytes - 1,
			.gpuvm_base = gpus[i].limits.address_start,
			.gpuvm_limit = gpus[i].limits.address_end - 1,
			.gpu_id = gpus[i].id,
		};
	}
	return 0;
}

/* libhsakmt maps buffers through this descriptor, which it has from amdgpu_device_get_fd(). */
static int acquire_vm(struct kfd_ioctl_acquire_vm_args *args)
{
	const struct gpu *gpu = gpu_by_id(args->gpu_id);

	return gpu && (int)args->drm_fd == gpu->fd ? 0 : -EINVAL;
}

static int get_clocks(struct kfd_ioctl_get_clock_counters_args *args)
{
	/* ROCr asks the CPU's node for the system clock. */
	const struct gpu *gpu = args->gpu_id ? gpu_by_id(args->gpu_id) : &gpus[0];
	struct drm_aql_clocks clocks;
	int err = gpu ? aql_device_clocks(gpu->device, &clocks) : -EINVAL;

	if (err)
		return err;
	args->gpu_clock_counter = args->gpu_id ? clocks.gpu_ticks : 0;
	args->cpu_clock_counter = clocks.monotonic_raw_ns;
	args->system_clock_counter = clocks.boottime_ns;
	args->system_clock_freq = 1000000000;
	return 0;
}

static int get_available_memory(struct kfd_ioctl_get_available_memory_args *args)
{
	const struct gpu *gpu = gpu_by_id(args->gpu_id);
	struct drm_aql_memory_info memory;
	int err = gpu ? aql_device_memory(gpu->device, &memory) : -EINVAL;

	if (!err)
		args->available = memory.vram_free;
	return err;
}

/* A negative mode only asks. Faults are never retried here. */
static int set_xnack_mode(struct kfd_ioctl_set_xnack_mode_args *args)
{
	if (args->xnack_enabled > 0)
		return -EPERM;
	args->xnack_enabled = 0;
	return 0;
}

/* The struct behind a request may have grown, so only its number counts. */
#define REQUEST(name) _IOC_NR(AMDKFD_IOC_##name)

int device_ioctl(unsigned long request, void *arg)
{
	uint32_t error_signal;

	if (!arg)
		return -EFAULT;

	switch (_IOC_NR(request)) {
	case REQUEST(GET_VERSION):
		return get_version(arg);
	case REQUEST(GET_PROCESS_APERTURES_NEW):
		return get_apertures(arg);
	case REQUEST(ACQUIRE_VM):
		return acquire_vm(arg);
	case REQUEST(GET_CLOCK_COUNTERS):
		return get_clocks(arg);
	case REQUEST(AVAILABLE_MEMORY):
		return get_available_memory(arg);
	case REQUEST(SET_XNACK_MODE):
		return set_xnack_mode(arg);
	case REQUEST(SET_MEMORY_POLICY):
	case REQUEST(SET_SCRATCH_BACKING_VA):
		/* Both program older chips. Here caching is per page, and scratch per queue. */
		return 0;
	case REQUEST(ALLOC_MEMORY_OF_GPU):
		return memory_allocate(arg);
	case REQUEST(FREE_MEMORY_OF_GPU):
		return memory_free(arg);
	case REQUEST(MAP_MEMORY_TO_GPU):
		return memory_map(arg);
	case REQUEST(UNMAP_MEMORY_FROM_GPU):
		return memory_unmap(arg);
	case REQUEST(CREATE_QUEUE):
		return monitor_start(&error_signal) ?: queue_create(arg, error_signal);
	case REQUEST(DESTROY_QUEUE):
		return queue_destroy(arg);
	case REQUEST(UPDATE_QUEUE):
		return queue_update(arg);
	case REQUEST(SET_CU_MASK):
		return queue_set_cu_mask(arg);
	case REQUEST(ALLOC_QUEUE_GWS):
		return queue_allocate_gws(arg);
	case REQUEST(CREATE_EVENT):
		return monitor_start(&error_signal) ?: event_create(arg);
	case REQUEST(DESTROY_EVENT):
		return event_destroy(arg);
	case REQUEST(SET_EVENT):
		return event_set(arg);
	case REQUEST(RESET_EVENT):
		return event_reset(arg);
	case REQUEST(WAIT_EVENTS):
		return event_wait(arg);
	default:
		return -EOPNOTSUPP;
	}
}
