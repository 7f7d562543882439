// SPDX-License-Identifier: MIT
/* Follows the path from a card to its root port, as the kernel does before it enables atomics. */
#include <pci/pci.h>

#include "pcie.h"

#define COMPLETES (PCI_EXP_DEVCAP2_32BIT_ATOMICOP_COMP | PCI_EXP_DEVCAP2_64BIT_ATOMICOP_COMP)

/* All zero for a device that is not PCI Express. */
struct port {
	unsigned int type;
	uint32_t capabilities;
	uint16_t control;
};

/* Fails for an unprivileged caller, who may read only the header of configuration space. */
static bool read_port(struct pci_dev *device, struct port *port)
{
	const struct pci_cap *express;
	uint8_t config[256];
	int at;

	*port = (struct port){};
	if (!pci_read_block(device, 0, config, sizeof(config)))
		return false;
	express = pci_find_cap(device, PCI_CAP_ID_EXP, PCI_CAP_NORMAL);
	if (express) {
		at = (int)express->addr;
		port->type = (pci_read_word(device, at + PCI_EXP_FLAGS) & PCI_EXP_FLAGS_TYPE) >> 4;
		port->capabilities = pci_read_long(device, at + PCI_EXP_DEVCAP2);
		port->control = pci_read_word(device, at + PCI_EXP_DEVCTL2);
	}
	return true;
}

static bool passes_atomics(const struct port *port)
{
	if (port->type == PCI_EXP_TYPE_ROOT_PORT)
		return (port->capabilities & COMPLETES) == COMPLETES;
	if (port->type == PCI_EXP_TYPE_UPSTREAM &&
	    port->control & PCI_EXP_DEVCTL2_ATOMICOP_EGRESS_BLOCK)
		return false;
	return port->capabilities & PCI_EXP_DEVCAP2_ATOMICOP_ROUTING;
}

enum atomics pcie_atomics(const struct card *card, char obstacle[PCI_ADDRESS_BYTES])
{
	struct pci_dev *device = card->pci;
	struct port port;

	pci_address_format(obstacle, device);
	if (!read_port(device, &port))
		return ATOMICS_UNKNOWN;
	/* In a virtual machine only the host knows the real path, and it sets this bit. */
	if (port.control & PCI_EXP_DEVCTL2_ATOMICOP_REQUESTER_EN)
		return ATOMICS_WORK;

	while (port.type != PCI_EXP_TYPE_ROOT_PORT) {
		pci_fill_info(device, PCI_FILL_PARENT);
		device = device->parent;
		if (!device)
			return ATOMICS_BLOCKED;
		pci_address_format(obstacle, device);
		if (!read_port(device, &port))
			return ATOMICS_UNKNOWN;
		if (!passes_atomics(&port))
			return ATOMICS_BLOCKED;
	}
	return ATOMICS_WORK;
}
