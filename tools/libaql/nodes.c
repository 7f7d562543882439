// SPDX-License-Identifier: MIT
/* Finding the render nodes of the aql driver. It reads sysfs, and opens none of them. */
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "internal.h"

#define NODE_DIRECTORY		"/dev/dri"
#define RENDER_PREFIX		"renderD"
#define LINK_NAME_BYTES		32

struct node {
	char path[NODE_PATH_BYTES];
	char pci_address[LINK_NAME_BYTES];
};

/* Gets the last part of where a link in the node's sysfs directory points. */
static bool read_link_name(dev_t node, const char *link, char name[LINK_NAME_BYTES])
{
	char path[PATH_MAX], target[PATH_MAX] = "";

	snprintf(path, sizeof(path), "/sys/dev/char/%u:%u/%s", major(node), minor(node), link);
	return readlink(path, target, sizeof(target) - 1) > 0 &&
	       snprintf(name, LINK_NAME_BYTES, "%s", basename(target)) < LINK_NAME_BYTES;
}

/* Fills in @node, if the file of this @name is a render node of our driver. */
static bool read_node(const char *name, struct node *node)
{
	char driver[LINK_NAME_BYTES];
	struct stat file;

	if (snprintf(node->path, NODE_PATH_BYTES, NODE_DIRECTORY "/%s", name) >= NODE_PATH_BYTES ||
	    stat(node->path, &file))
		return false;
	return read_link_name(file.st_rdev, "device/driver", driver) &&
	       !strcmp(driver, DRIVER_NAME) &&
	       read_link_name(file.st_rdev, "device", node->pci_address);
}

static int is_render_node(const struct dirent *entry)
{
	return !strncmp(entry->d_name, RENDER_PREFIX, strlen(RENDER_PREFIX));
}

static int compare_addresses(const void *a, const void *b)
{
	return strcmp(((const struct node *)a)->pci_address, ((const struct node *)b)->pci_address);
}

/* Returns how many GPUs there are. If @index is one of them, *@found gets its node. */
static int find_node(unsigned int index, struct node *found)
{
	struct dirent **entries;
	int total = scandir(NODE_DIRECTORY, &entries, is_render_node, NULL), count = 0;
	struct node *nodes;

	if (total < 0)
		return errno == ENOENT ? 0 : libaql_fail_path(libaql_errno(), NODE_DIRECTORY);
	nodes = calloc((size_t)total + 1, sizeof(*nodes));
	for (int i = 0; i < total; i++) {
		if (nodes && read_node(entries[i]->d_name, &nodes[count]))
			count++;
		free(entries[i]);
	}
	free((void *)entries);
	if (!nodes)
		return libaql_no_memory();

	qsort(nodes, count, sizeof(*nodes), compare_addresses);
	if (index < (unsigned int)count)
		*found = nodes[index];
	free(nodes);
	return count;
}

int aql_device_count(void)
{
	struct node first;

	return find_node(0, &first);
}

int aql_device_path(unsigned int index, char *path, size_t size)
{
	struct node node = {};
	int count = find_node(index, &node);

	if (count < 0)
		return count;
	if (!count)
		return libaql_fail(-ENODEV,
				   "no GPU is bound to the aql driver (is aql.ko loaded?)");
	if (index >= (unsigned int)count)
		return libaql_fail(-ENODEV, "there is no GPU %u: the aql driver holds %d", index,
				   count);
	if ((size_t)snprintf(path, size, "%s", node.path) >= size)
		return libaql_fail(-ERANGE, "%s does not fit into %zu bytes", node.path, size);
	return 0;
}
