// SPDX-License-Identifier: MIT
/* Turns what follows --device into an open GPU. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"

int must(int result)
{
	if (result < 0)
		die(EXIT_FAILURE, "%s", aql_error());
	return result;
}

void device_address(const struct aql_device *device, char address[PCI_ADDRESS_BYTES])
{
	const struct drm_aql_device_info *info = aql_device_info(device);

	(void)snprintf(address, PCI_ADDRESS_BYTES, "%04x:%02x:%02x.%x", info->pci_domain,
		       info->pci_bus, info->pci_devfn >> 3, info->pci_devfn & 7);
}

static void find_node(const char *choice, char node[PATH_MAX])
{
	struct card card = card_find(choice);

	if (strcmp(card.driver, "aql") != 0 || !card_render_node(&card, node))
		die(EXIT_FAILURE, "the aql driver does not hold %s; see 'aqlctl doctor'",
		    card.address);
}

struct aql_device *device_open(const char *choice, char node[PATH_MAX])
{
	struct aql_device *device;

	if (!choice)
		must(aql_device_path(0, node, PATH_MAX));
	else if (!strchr(choice, '/'))
		find_node(choice, node);
	else if (snprintf(node, PATH_MAX, "%s", choice) >= PATH_MAX)
		die(EXIT_UNREADABLE, "--device: the path is too long");
	must(aql_device_open_path(node, &device));
	return device;
}
