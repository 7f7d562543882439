// SPDX-License-Identifier: MIT
/* Follows the path from a card to its root port, as the kernel does before it enables atomics. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <linux/pci_regs.h>

#include "card.h"
#include "pcie.h"

#define COMPLETES (PCI_EXP_DEVCAP2_ATOMIC_COMP32 | PCI_EXP_DEVCAP2_ATOMIC_COMP64)

/* All zero for a device that is not PCI Express. */
struct port {
	unsigned int type;
	uint32_t capabilities;
	uint16_t control;
};

/* Fails without privilege, for which config space ends before the capabilities. */
static bool read_port(const char *address, struct port *port)
{
	unsigned char config[PCI_CFG_SPACE_SIZE + PCI_EXP_DEVSTA2] = {};
	unsigned int at;

	*port = (struct port){};
	if (read_bytes(config, PCI_CFG_SPACE_SIZE, PCI_DEVICES "/%s/config", address) !=
	    PCI_CFG_SPACE_SIZE)
		return false;

	at = config[PCI_CAPABILITY_LIST];
	/* The count ends a list that loops. */
	for (int i = 0; at && config[at] != PCI_CAP_ID_EXP && i < PCI_CFG_SPACE_SIZE; i++)
		at = config[at + PCI_CAP_LIST_NEXT];
	if (at && config[at] == PCI_CAP_ID_EXP) {
		port->type = (config[at + PCI_EXP_FLAGS] & PCI_EXP_FLAGS_TYPE) >> 4;
		memcpy(&port->capabilities, config + at + PCI_EXP_DEVCAP2, 4);
		memcpy(&port->control, config + at + PCI_EXP_DEVCTL2, 2);
	}
	return true;
}

static bool passes_atomics(const struct port *port)
{
	if (port->type == PCI_EXP_TYPE_ROOT_PORT)
		return (port->capabilities & COMPLETES) == COMPLETES;
	if (port->type == PCI_EXP_TYPE_UPSTREAM &&
	    port->control & PCI_EXP_DEVCTL2_ATOMIC_EGRESS_BLOCK)
		return false;
	return port->capabilities & PCI_EXP_DEVCAP2_ATOMIC_ROUTE;
}

enum atomics pcie_atomics(const char *address, char obstacle[PCI_ADDRESS_BYTES])
{
	char link[PATH_MAX], path[PATH_MAX];
	struct port port;

	(void)snprintf(obstacle, PCI_ADDRESS_BYTES, "%s", address);
	(void)snprintf(link, sizeof(link), PCI_DEVICES "/%s", address);
	if (!read_port(address, &port) || !realpath(link, path))
		return ATOMICS_UNKNOWN;
	/* In a virtual machine the host knows the real path, and has decided. */
	if (port.control & PCI_EXP_DEVCTL2_ATOMIC_REQ)
		return ATOMICS_WORK;

	/* Each bridge is the parent directory of what lies behind it. */
	while (port.type != PCI_EXP_TYPE_ROOT_PORT) {
		char *slash = strrchr(path, '/');

		if (slash)
			*slash = '\0';
		if (!slash || !pci_address_parse(basename(path), obstacle))
			return ATOMICS_BLOCKED;
		if (!read_port(obstacle, &port))
			return ATOMICS_UNKNOWN;
		if (!passes_atomics(&port))
			return ATOMICS_BLOCKED;
	}
	return ATOMICS_WORK;
}
