// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#include <xf86drm.h>

#include "loss.h"

#define HANDLER_TIMEOUT_S	10

/* Sets of GPUs, with one bit for each. */
static atomic_uint checked, handled, unheard;
static __thread unsigned int taken;
/* The process that has the queues. The child of a vfork() shares these variables with it. */
static _Atomic pid_t owner;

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
	owner = getpid();
	checked |= bit(gpu);
}

/* A later reset takes no work from a program that has no queue. */
void loss_stop_checking(const struct gpu *gpu)
{
	if (!is_lost(gpu))
		checked &= ~bit(gpu);
}

void loss_note_taken(const struct gpu *gpu)
{
	taken |= bit(gpu);
}

void loss_note_handled(void)
{
	if (taken)
		handled |= taken;
	taken = 0;
}

void loss_note_unheard(const struct gpu *gpu)
{
	unheard |= bit(gpu);
}

static bool is_unhandled(const struct gpu *gpu)
{
	return checked & ~handled & bit(gpu) && is_lost(gpu);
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

	while (!(handled & bit(gpu))) {
		if (unheard & bit(gpu) || aql_deadline(0) > deadline) {
			gpu_report(gpu, "aborting: work was lost, and no handler took the error");
			abort();
		}
		usleep(1000);
	}
}

void loss_await_handler(void)
{
	for_each_gpu(gpu) {
		if (!(taken & bit(gpu)) && is_unhandled(gpu) && getpid() == owner)
			await_handler(gpu);
	}
}

void loss_forget_all(void)
{
	checked = 0;
	handled = 0;
	unheard = 0;
	taken = 0;
}
