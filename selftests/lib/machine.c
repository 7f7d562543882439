// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <linux/pci_regs.h>

#include "machine.h"
#include "queue.h"

#define DRIVER	"/sys/bus/pci/drivers/aql/"

/* Valid until the next call. */
static const char *attribute(const char *pci_name, const char *name)
{
	static __thread char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/%s", pci_name, name);
	return path;
}

/* Likewise; empty if there is none. */
static const char *render_node(const char *pci_name)
{
	static __thread char path[PATH_MAX];
	glob_t nodes;

	if (glob(attribute(pci_name, "drm/renderD*"), 0, NULL, &nodes))
		return "";
	snprintf(path, sizeof(path), "/dev/dri/%s", basename(nodes.gl_pathv[0]));
	globfree(&nodes);
	return path;
}

struct gpu *device_open(const char *pci_name)
{
	int fd = open(render_node(pci_name), O_RDWR | O_CLOEXEC);

	return fd < 0 ? NULL : gpu_from_fd(fd);
}

bool device_works(const char *pci_name)
{
	struct gpu *gpu = device_open(pci_name);
	bool works;

	if (!gpu)
		return false;
	works = queue_works(queue_new(gpu, DRM_AQL_QUEUE_CHECKED)) &&
		queue_works(queue_new(gpu, DRM_AQL_QUEUE_DIRECT));
	gpu_close(gpu);
	return works;
}

bool device_is_bound(const char *pci_name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), DRIVER "%s", pci_name);
	return !access(path, F_OK);
}

bool device_is_bus_master(const char *pci_name)
{
	int fd = open(attribute(pci_name, "config"), O_RDONLY | O_CLOEXEC);
	uint16_t command = 0;

	require(fd >= 0);
	require_eq(sizeof(command), pread(fd, &command, sizeof(command), PCI_COMMAND));
	close(fd);
	return command & PCI_COMMAND_MASTER;
}

bool device_bind(const char *pci_name)
{
	return write_text(DRIVER "bind", pci_name);
}

void device_unbind(const char *pci_name)
{
	require(write_text(DRIVER "unbind", pci_name));
}

bool device_reset(const char *pci_name)
{
	return write_text(attribute(pci_name, "reset"), "1");
}

void device_remove(const char *pci_name)
{
	require(write_text(attribute(pci_name, "remove"), "1"));
}

void bus_rescan(void)
{
	require(write_text("/sys/bus/pci/rescan", "1"));
}

mode_t device_mode(const char *pci_name)
{
	struct stat status;

	require_eq(0, stat(render_node(pci_name), &status));
	return status.st_mode & ACCESSPERMS;
}

void device_restore(const char *pci_name, mode_t mode)
{
	struct gpu *gpu;

	if (access(attribute(pci_name, ""), F_OK))
		bus_rescan();
	require(write_text(attribute(pci_name, "driver_override"), "\n"));

	gpu = device_open(pci_name);
	if (gpu) {
		gpu_close(gpu);
	} else {
		if (device_is_bound(pci_name))
			device_unbind(pci_name);
		require(device_bind(pci_name));
	}
	require_eq(0, chmod(render_node(pci_name), mode));
	free(coredump_take(pci_name));
}

char *coredump_take(const char *pci_name)
{
	char *text = read_text("%s", attribute(pci_name, "devcoredump/data"));

	if (text) {
		require(write_text(attribute(pci_name, "devcoredump/data"), "1"));
		require(eventually(access(attribute(pci_name, "devcoredump"), F_OK)));
	}
	return text;
}

int log_follow(void)
{
	int fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	require(fd >= 0);
	require(lseek(fd, 0, SEEK_END) >= 0);
	return fd;
}

char *log_read(int fd)
{
	char record[8192], *text = NULL;
	size_t size;
	FILE *all = open_memstream(&text, &size);
	ssize_t got;

	require(all);
	while ((got = read(fd, record, sizeof(record) - 1)) > 0) {
		/* Lines after the first hold the message's metadata. */
		record[got] = '\0';
		fwrite(record, 1, strcspn(record, "\n") + 1, all);
	}
	require_eq(EAGAIN, errno);
	fclose(all);
	return text;
}
