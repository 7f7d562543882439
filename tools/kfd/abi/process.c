// SPDX-License-Identifier: MIT
#include <errno.h>
#include <unistd.h>

#include "process.h"

#define EMPTY_PROCESS {									\
	.gpus_lock = PTHREAD_MUTEX_INITIALIZER,						\
	.device = { .lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1, .latest_fd = -1 },	\
	.memory.lock = PTHREAD_MUTEX_INITIALIZER,					\
	.queues.lock = PTHREAD_MUTEX_INITIALIZER,					\
	.events.lock = PTHREAD_MUTEX_INITIALIZER,					\
	.wake.fd = -1,									\
	.monitor = { .lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1 },			\
}

struct process process = EMPTY_PROCESS;

static void close_if_open(int fd)
{
	if (fd >= 0)
		close(fd);
}

/*
 * Resets the state in the child of a fork(), which starts with nothing, as under amdkfd. The child
 * must neither keep its parent's objects alive nor destroy them, so it only closes its descriptors.
 * Its copies of the heap objects are dropped: another thread may have been changing them.
 */
static void reset_in_child(void)
{
	for_each_gpu(gpu)
		close(gpu->fd);
	close_if_open(process.device.fd);
	close_if_open(process.wake.fd);
	close_if_open(process.monitor.fd);
	process = (struct process)EMPTY_PROCESS;
}

__attribute__((constructor)) static void follow_forks(void)
{
	pthread_atfork(NULL, NULL, reset_in_child);
}

static void open_all_gpus(void)
{
	int count = aql_device_count();

	if (count <= 0)
		gpu_report(NULL, "no GPU is bound to the aql driver");
	if (count > MAX_GPUS)
		gpu_report(NULL, "using only %d of the %d GPUs", MAX_GPUS, count);
	for (int i = 0; i < count && process.gpu_count < MAX_GPUS; i++) {
		if (gpu_open(&process.gpus[process.gpu_count], process.gpu_count, i))
			gpu_report(NULL, "%s", aql_error());
		else
			process.gpu_count++;
	}
}

/* Called when a program first looks for KFD, so that other programs never open a GPU. */
int process_open_gpus(void)
{
	pthread_mutex_lock(&process.gpus_lock);
	if (!process.gpus_opened)
		open_all_gpus();
	process.gpus_opened = true;
	pthread_mutex_unlock(&process.gpus_lock);
	return process.gpu_count ? 0 : -ENODEV;
}

struct gpu *process_find_gpu(uint32_t id)
{
	return id >= 1 && id <= process.gpu_count ? &process.gpus[id - 1] : NULL;
}
