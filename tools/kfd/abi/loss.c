// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <xf86drm.h>

#include "loss.h"
#include "process.h"

#define HANDLER_TIMEOUT_S	10

/* The GPUs whose errors this thread has taken and not yet handled, with one bit for each. */
static __thread unsigned int taken;
/* How many calls from the program into ROCr this thread is in. */
static __thread unsigned int calls;

static void forget_taken(void)
{
	taken = 0;
}

/* An error handler may fork, and its child opens the GPUs anew. */
__attribute__((constructor)) static void follow_forks(void)
{
	pthread_atfork(NULL, NULL, forget_taken);
}

static unsigned int bit(const struct gpu *gpu)
{
	return 1U << gpu->index;
}

/* The driver delivers all earlier faults before it answers. */
static bool is_lost(const struct gpu *gpu)
{
	struct drm_aql_vm_status vm = {};

	if (drmIoctl(gpu->fd, DRM_IOCTL_AQL_VM_STATUS, &vm))
		return errno == ENODEV || errno == EIO;
	return vm.state != DRM_AQL_VM_OK;
}

void loss_start_checking(const struct gpu *gpu)
{
	process.loss.owner = getpid();
	process.loss.checked |= bit(gpu);
}

/* A later reset takes no work from a program that has no queue. */
void loss_stop_checking(const struct gpu *gpu)
{
	if (!is_lost(gpu))
		process.loss.checked &= ~bit(gpu);
}

void loss_note_taken(const struct gpu *gpu)
{
	taken |= bit(gpu);
}

void loss_note_handled(void)
{
	if (!taken || calls)
		return;
	process.loss.handled |= taken;
	taken = 0;
}

void loss_enter_call(void)
{
	calls++;
}

void loss_leave_call(void)
{
	calls--;
}

void loss_note_unheard(const struct gpu *gpu)
{
	process.loss.unheard |= bit(gpu);
}

bool loss_is_handled(const struct gpu *gpu)
{
	return process.loss.handled & bit(gpu);
}

static bool is_unhandled(const struct gpu *gpu)
{
	return process.loss.checked & ~process.loss.handled & bit(gpu) && is_lost(gpu);
}

bool loss_is_unhandled(void)
{
	for_each_gpu(gpu) {
		if (is_unhandled(gpu))
			return true;
	}
	return false;
}

static void await_handler(const struct gpu *gpu)
{
	const int64_t deadline = aql_deadline(HANDLER_TIMEOUT_S * 1000000000ULL);

	while (!loss_is_handled(gpu)) {
		if (process.loss.unheard & bit(gpu) || aql_deadline(0) > deadline) {
			gpu_report(gpu, "aborting: work was lost, and no handler took the error");
			abort();
		}
		usleep(1000);
	}
}

void loss_await_handler(void)
{
	for_each_gpu(gpu) {
		if (!(taken & bit(gpu)) && is_unhandled(gpu) && getpid() == process.loss.owner)
			await_handler(gpu);
	}
}
