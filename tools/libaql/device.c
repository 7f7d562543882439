// SPDX-License-Identifier: MIT
/* Finding, opening and querying a GPU. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

#include "internal.h"

#define DRIVER_NAME	"aql"
#define DRIVER_MAJOR	1
#define PCI_VENDOR_AMD	0x1002
#define MAX_DRM_DEVICES	256
#define NODE_PATH_BYTES	64

static int open_node(const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);
	int error = fd < 0 ? libaql_errno() : 0;

	if (error)
		return libaql_fail(error, "%s: %s%s", path, strerror(-error),
				   error == -EACCES ? " (are you in the group \"render\"?)" : "");
	return fd;
}

static int check_driver(int fd)
{
	drmVersionPtr version = drmGetVersion(fd);
	int error = 0;

	if (!version)
		return errno == ENODEV ? libaql_fail(-ENODEV, "the GPU is gone") :
					 libaql_fail(-ENOTTY, "not a DRM device");
	if (!version->name || strcmp(version->name, DRIVER_NAME) != 0)
		error = libaql_fail(-ENOTTY, "its driver is %s, not " DRIVER_NAME,
				    version->name ?: "unnamed");
	else if (version->version_major != DRIVER_MAJOR)
		error = libaql_fail(-ENOTTY, "the driver speaks version %d, this library %d",
				    version->version_major, DRIVER_MAJOR);
	drmFreeVersion(version);
	return error;
}

static uint64_t pci_address(const drmDevice *device)
{
	const drmPciBusInfo *pci;

	if (device->bustype != DRM_BUS_PCI)
		return 0;
	pci = device->businfo.pci;
	return (uint64_t)pci->domain << 16 | pci->bus << 8 | pci->dev << 3 | pci->func;
}

static int compare_addresses(const void *a, const void *b)
{
	uint64_t left = pci_address(*(drmDevice *const *)a);
	uint64_t right = pci_address(*(drmDevice *const *)b);

	return (left > right) - (left < right);
}

static bool may_be_ours(const drmDevice *device)
{
	return device->bustype == DRM_BUS_PCI && device->available_nodes & 1 << DRM_NODE_RENDER &&
	       device->deviceinfo.pci->vendor_id == PCI_VENDOR_AMD;
}

/*
 * Opens GPU @index and returns the descriptor. Past the last one, @count has how
 * many there are; a node that could not be opened is then the likelier cause.
 */
static int find_node(unsigned int index, unsigned int *count, char path[NODE_PATH_BYTES])
{
	drmDevicePtr devices[MAX_DRM_DEVICES];
	int total = drmGetDevices2(0, devices, MAX_DRM_DEVICES);
	int fd = -1, refused = 0;

	if (total < 0)
		total = 0;
	qsort((void *)devices, total, sizeof(drmDevicePtr), compare_addresses);

	*count = 0;
	for (int i = 0; i < total && fd < 0; i++) {
		const char *node = devices[i]->nodes[DRM_NODE_RENDER];

		if (!may_be_ours(devices[i]))
			continue;
		fd = open(node, O_RDWR | O_CLOEXEC);
		if (fd < 0) {
			refused = 1;
		} else if (check_driver(fd) || (*count)++ != index) {
			close(fd);
			fd = -1;
			continue;
		}
		snprintf(path, NODE_PATH_BYTES, "%s", node);
	}
	drmFreeDevices(devices, total);

	if (fd >= 0)
		return fd;
	if (*count)
		return libaql_fail(-ENODEV, "there is no GPU %u: the aql driver holds %u", index,
				   *count);
	if (refused) {
		fd = open_node(path);
		if (fd < 0)
			return fd;
		close(fd);
	}
	return libaql_fail(-ENODEV, "no GPU is bound to the aql driver (is aql.ko loaded?)");
}

int aql_device_count(void)
{
	char path[NODE_PATH_BYTES];
	unsigned int count;
	int error = find_node(UINT32_MAX, &count, path);

	return error == -ENODEV ? (int)count : error;
}

int aql_device_path(unsigned int index, char *path, size_t size)
{
	char node[NODE_PATH_BYTES];
	unsigned int count;
	int fd = find_node(index, &count, node);

	if (fd < 0)
		return fd;
	close(fd);
	if ((size_t)snprintf(path, size, "%s", node) >= size)
		return libaql_fail(-ERANGE, "%s does not fit into %zu bytes", node, size);
	return 0;
}

static int query(struct aql_device *device, uint32_t type, void *answer, uint32_t size)
{
	struct drm_aql_query args = { .type = type, .pointer = (uintptr_t)answer, .size = size };
	int error = libaql_ioctl(device, DRM_IOCTL_AQL_QUERY, &args);

	return error ? libaql_fail_ioctl(device, 0, error, "cannot query the GPU") : 0;
}

/* Maps a flag that is true here and false in any child, however that was forked. */
static bool *map_opener_flag(void)
{
	bool *flag = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	if (flag == MAP_FAILED)
		return NULL;
	if (madvise(flag, PAGE_BYTES, MADV_WIPEONFORK)) {
		munmap(flag, PAGE_BYTES);
		return NULL;
	}
	*flag = true;
	return flag;
}

/* Takes over @fd, also on failure. */
static int adopt(int fd, struct aql_device **result)
{
	struct aql_device *device = calloc(1, sizeof(*device));
	int error;

	if (device)
		device->in_opener = map_opener_flag();
	if (!device || !device->in_opener) {
		free(device);
		close(fd);
		return libaql_no_memory();
	}
	device->fd = fd;
	STAILQ_INIT(&device->retired_signals);
	pthread_mutex_init(&device->lock, NULL);

	error = query(device, DRM_AQL_QUERY_DEVICE, &device->info, sizeof(device->info)) ?:
		query(device, DRM_AQL_QUERY_LIMITS, &device->limits, sizeof(device->limits));
	if (error) {
		aql_device_close(device);
		return error;
	}
	*result = device;
	return 0;
}

int aql_device_open(unsigned int index, struct aql_device **device)
{
	char path[NODE_PATH_BYTES];
	unsigned int count;
	int fd = find_node(index, &count, path);

	return fd < 0 ? fd : adopt(fd, device);
}

int aql_device_open_path(const char *path, struct aql_device **device)
{
	int fd = open_node(path);
	int error;

	if (fd < 0)
		return fd;
	error = check_driver(fd);
	if (error) {
		close(fd);
		return libaql_fail(error, "%s: %s", path, aql_error());
	}
	return adopt(fd, device);
}

int aql_device_open_fd(int fd, struct aql_device **device)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	int error = copy < 0 ? libaql_errno() : 0;

	if (error)
		return libaql_fail(error, "descriptor %d: %s", fd, strerror(-error));
	error = check_driver(copy);
	if (error) {
		close(copy);
		return libaql_fail(error, "descriptor %d: %s", fd, aql_error());
	}
	return adopt(copy, device);
}

void aql_device_close(struct aql_device *device)
{
	if (!device)
		return;
	libaql_queues_release(device);
	/* Destructors come when no other kernel runs, and while all memory is still there. */
	if (device->release_modules)
		device->release_modules(device);
	libaql_signals_release(device);
	libaql_event_rings_release(device);
	libaql_buffers_release(device);
	if (device->has_raw_cpu_vram)
		libaql_count_cpu_vram(-1);
	munmap(device->in_opener, PAGE_BYTES);
	if (device->doorbells)
		munmap(device->doorbells, DRM_AQL_DOORBELL_BYTES);
	close(device->fd);
	free(device);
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
