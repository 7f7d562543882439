// SPDX-License-Identifier: MIT
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gpu.h"

struct gpu gpus[MAX_GPUS];
unsigned int gpu_count;

static pthread_mutex_t discovery_lock = PTHREAD_MUTEX_INITIALIZER;
static bool discovered;

void gpu_report(const struct gpu *gpu, const char *format, ...)
{
	char text[512];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (gpu)
		dprintf(STDERR_FILENO, "aql: GPU %s: %s\n", gpu->name, text);
	else
		dprintf(STDERR_FILENO, "aql: %s\n", text);
}

static int gpu_open(struct gpu *gpu, unsigned int index)
{
	const struct drm_aql_device_info *info = &gpu->info;
	struct drm_aql_memory_info memory;
	struct aql_device *device;
	struct stat node;
	int err = aql_device_open(index, &device);

	if (err)
		return err;
	err = aql_device_memory(device, &memory);
	if (err) {
		aql_device_close(device);
		return err;
	}

	fstat(aql_device_fd(device), &node);
	*gpu = (struct gpu){
		.device = device,
		.fd = aql_device_fd(device),
		.index = gpu - gpus,
		.id = gpu - gpus + 1,
		.node = node.st_rdev,
		.info = *aql_device_info(device),
		.limits = *aql_device_limits(device),
		.vram_bytes = memory.vram_total,
	};
	snprintf(gpu->name, sizeof(gpu->name), "%04x:%02x:%02x.%x", info->pci_domain, info->pci_bus,
		 info->pci_devfn >> 3, info->pci_devfn & 7);
	return 0;
}

static void gpu_open_all(void)
{
	int count = aql_device_count();

	if (count <= 0)
		gpu_report(NULL, "no GPU is bound to the aql driver");
	for (int i = 0; i < count && gpu_count < MAX_GPUS; i++) {
		if (gpu_open(&gpus[gpu_count], i))
			gpu_report(NULL, "%s", aql_error());
		else
			gpu_count++;
	}
}

/* Runs when a program first looks for KFD, so that no other program opens a GPU. */
int gpu_discover(void)
{
	pthread_mutex_lock(&discovery_lock);
	if (!discovered)
		gpu_open_all();
	discovered = true;
	pthread_mutex_unlock(&discovery_lock);
	return gpu_count ? 0 : -ENODEV;
}

/* In a child, which must neither keep its parent's objects alive nor end them. */
void gpu_forget_all(void)
{
	for_each_gpu(gpu)
		close(gpu->fd);
	gpu_count = 0;
	discovered = false;
	pthread_mutex_init(&discovery_lock, NULL);
}

struct gpu *gpu_by_id(uint32_t id)
{
	return id - 1 < gpu_count ? &gpus[id - 1] : NULL;
}
