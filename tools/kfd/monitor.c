// SPDX-License-Identifier: MIT
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "event.h"
#include "monitor.h"
#include "rejection.h"
#include "wake.h"

/* While an error waits for earlier packets to start, nothing announces that they have. */
#define RETRY_MS	10

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static bool started;
static int start_error;
static uint32_t error_signal_id;
static int error_fd = -1, relay_fd;
/* By GPU; the thread's own. */
static bool loss_reported[MAX_GPUS];

static void raise_hardware_exception(const struct gpu *gpu)
{
	/* ROCr ignores an exception that has lost no memory, and would wait for ever. */
	event_raise(gpu, KFD_IOC_EVENT_HW_EXCEPTION, &(struct kfd_event_data){
		.hw_exception_data = {
			.reset_cause = KFD_HW_EXCEPTION_GPU_HANG,
			.memory_lost = 1,
			.gpu_id = gpu->id,
		},
	});
}

static void raise_memory_fault(const struct gpu *gpu, const struct drm_aql_vm_status *vm)
{
	event_raise(gpu, KFD_IOC_EVENT_MEMORY, &(struct kfd_event_data){
		.memory_exception_data = {
			/* The driver gives the access, but not which permission it lacked. */
			.failure.NotPresent = 1,
			.va = vm->fault_address,
			.gpu_id = gpu->id,
		},
	});
}

/* Returns whether the queue needs another look. */
static bool check_queue(struct queue *queue, void *unused)
{
	struct drm_aql_queue_status status;

	if (rejection_status(queue, &status))
		return false;
	if (status.state == DRM_AQL_QUEUE_REJECTED)
		return !rejection_report(queue, &status);
	if (status.state == DRM_AQL_QUEUE_HUNG && !queue->explained) {
		rejection_explain(queue, &status);
		raise_hardware_exception(queue->gpu);
	}
	return false;
}

static bool explain_if_busy(struct queue *queue, void *unused)
{
	struct drm_aql_queue_status status;

	if (!rejection_status(queue, &status) && status.oldest_index < status.write_index)
		rejection_explain(queue, &status);
	return false;
}

/* Only a queue that had work can be at fault. ROCr aborts on an error in one of its own. */
static bool fail_if_explained(struct queue *queue, void *error)
{
	return queue->explained && rejection_deliver_loss(queue, *(enum queue_error *)error);
}

static void explain_loss(const struct gpu *gpu, const struct drm_aql_vm_status *vm)
{
	char text[AQL_TEXT_BYTES];

	aql_vm_status_format(vm, text, sizeof(text));
	gpu_report(gpu, "%s", text);
	queue_visit(gpu, explain_if_busy, NULL);
}

/* Takes each cause to the runtime by the way on which it arrives under amdkfd. */
static void deliver_loss(const struct gpu *gpu, const struct drm_aql_vm_status *vm)
{
	enum queue_error error;

	switch (vm->state) {
	case DRM_AQL_VM_PAGE_FAULT:
		raise_memory_fault(gpu, vm);
		return;
	case DRM_AQL_VM_ILLEGAL_INSTRUCTION:
		error = QUEUE_ERROR_INSTRUCTION;
		break;
	case DRM_AQL_VM_MEMORY_VIOLATION:
		error = QUEUE_ERROR_APERTURE;
		break;
	case DRM_AQL_VM_PRIVILEGED:
		error = QUEUE_ERROR_VENDOR_FORMAT;
		break;
	default:
		raise_hardware_exception(gpu);
		return;
	}
	if (!queue_visit(gpu, fail_if_explained, &error))
		raise_hardware_exception(gpu);
}

/* Returns whether the GPU needs another look. */
static bool check_gpu(const struct gpu *gpu)
{
	struct drm_aql_vm_status vm = {};
	int err;

	if (loss_reported[gpu->index])
		return false;
	err = aql_device_status(gpu->device, &vm);
	if (!err && vm.state == DRM_AQL_VM_OK)
		return queue_visit(gpu, check_queue, NULL);

	loss_reported[gpu->index] = true;
	if (err) {
		gpu_report(gpu, "%s", aql_error());
		raise_hardware_exception(gpu);
	} else {
		explain_loss(gpu, &vm);
		deliver_loss(gpu, &vm);
	}
	return false;
}

static void *monitor(void *unused)
{
	struct pollfd fds[] = {
		{ .fd = error_fd, .events = POLLIN },
		{ .fd = relay_fd, .events = POLLIN },
	};
	bool retry = false;

	pthread_setname_np(pthread_self(), "aql-kfd");
	for (;;) {
		eventfd_t count;

		if (poll(fds, 2, retry ? RETRY_MS : -1) < 0)
			continue;
		if ((fds[0].revents | fds[1].revents) & POLLNVAL) {
			gpu_report(NULL, "the program closed the descriptor that reports errors");
			return NULL;
		}
		if (fds[1].revents && !eventfd_read(relay_fd, &count) && !wake_relay())
			event_wake_all();
		if ((fds[0].revents && !eventfd_read(error_fd, &count)) || retry) {
			retry = false;
			for_each_gpu(gpu)
				retry |= check_gpu(gpu);
		}
	}
}

static int watch_errors(void)
{
	int err;

	error_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (error_fd < 0)
		return -errno;
	err = wake_create(0, &error_signal_id);
	for_each_gpu(gpu) {
		loss_reported[gpu->index] = false;
		err = err ?: wake_watch(gpu, error_signal_id, error_fd);
		err = err ?: aql_vm_set_param(gpu->device, DRM_AQL_VM_ERROR_SIGNAL,
					      error_signal_id);
	}
	return err;
}

static int start_thread(void)
{
	pthread_attr_t attr;
	pthread_t thread;
	sigset_t all;
	int err;

	/* The program's POSIX signals are for its own threads. */
	sigfillset(&all);
	pthread_attr_init(&attr);
	pthread_attr_setdetachstate(&attr, PTHREAD_CREATE_DETACHED);
	err = pthread_attr_setsigmask_np(&attr, &all);
	err = err ?: pthread_create(&thread, &attr, monitor, NULL);
	pthread_attr_destroy(&attr);
	return -err;
}

int monitor_start(uint32_t *error_signal)
{
	pthread_mutex_lock(&start_lock);
	if (!started) {
		started = true;
		relay_fd = wake_open_relay();
		start_error = relay_fd < 0 ? relay_fd : watch_errors() ?: start_thread();
		if (start_error)
			gpu_report(NULL, "cannot watch for errors: %s", strerror(-start_error));
	}
	pthread_mutex_unlock(&start_lock);
	*error_signal = error_signal_id;
	return start_error;
}

void monitor_forget(void)
{
	if (error_fd >= 0)
		close(error_fd);
	error_fd = -1;
	started = false;
	pthread_mutex_init(&start_lock, NULL);
}
