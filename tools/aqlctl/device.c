// SPDX-License-Identifier: MIT
/* Turns what follows --device into an open GPU. */
#include <ctype.h>
#include <regex.h>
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

bool pci_address_parse(const char *text, char address[PCI_ADDRESS_BYTES])
{
	regex_t form;
	bool matches;

	if (regcomp(&form, "^([0-9a-f]{4,8}:)?[0-9a-f]{2}:[0-9a-f]{2}\\.[0-7]$",
		    REG_EXTENDED | REG_ICASE | REG_NOSUB))
		die(EXIT_FAILURE, "out of memory");
	matches = !regexec(&form, text, 0, NULL, 0);
	regfree(&form);
	if (!matches)
		return false;

	(void)snprintf(address, PCI_ADDRESS_BYTES, "%s%s", text[2] == ':' ? "0000:" : "", text);
	for (char *letter = address; *letter; letter++)
		*letter = (char)tolower(*letter);
	return true;
}

void device_address(const struct aql_device *device, char address[PCI_ADDRESS_BYTES])
{
	const struct drm_aql_device_info *info = aql_device_info(device);

	(void)snprintf(address, PCI_ADDRESS_BYTES, "%04x:%02x:%02x.%x", info->pci_domain,
		       info->pci_bus, info->pci_devfn >> 3, info->pci_devfn & 7);
}

/* By way of sysfs, since the caller may have no right to open the other GPUs. */
static void find_node(const char *address, char node[PATH_MAX])
{
	int count = must(aql_device_count());

	for (int i = 0; i < count; i++) {
		char link[PATH_MAX], target[PATH_MAX];

		must(aql_device_path((unsigned int)i, node, PATH_MAX));
		(void)snprintf(link, sizeof(link), "/sys/class/drm/%s/device", basename(node));
		if (realpath(link, target) && !strcmp(basename(target), address))
			return;
	}
	die(EXIT_FAILURE, "the aql driver does not hold %s; see 'aqlctl doctor'", address);
}

struct aql_device *device_open(const char *choice, char node[PATH_MAX])
{
	char address[PCI_ADDRESS_BYTES];
	struct aql_device *device;
	uint64_t index = 0;

	if (!choice || !parse_unsigned(choice, UINT_MAX, &index))
		must(aql_device_path((unsigned int)index, node, PATH_MAX));
	else if (pci_address_parse(choice, address))
		find_node(address, node);
	else if (!strchr(choice, '/') || snprintf(node, PATH_MAX, "%s", choice) >= PATH_MAX)
		die(EXIT_UNREADABLE, "--device %s: not a GPU's number, PCI address or render node",
		    choice);
	must(aql_device_open_path(node, &device));
	return device;
}
