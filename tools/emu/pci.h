/* SPDX-License-Identifier: MIT */
/* The PCI function: config space, the BARs and MSI. */
#ifndef EMU_PCI_H
#define EMU_PCI_H

#include "util.h"

/* As VFIO numbers them. */
enum region {
	REGION_VRAM = 0,
	REGION_DOORBELLS = 2,
	REGION_REGISTERS = 5,
	REGION_CONFIG = 7,
};

void pci_reset(void);
uint64_t pci_region_size(unsigned int region);
void pci_access(unsigned int region, uint64_t offset, void *data, size_t size, bool write);

/* Whether a DMA gets out. Complains if the driver has never allowed it. */
bool pci_may_master(void);
bool pci_atomics_enabled(void);

/* Takes over @eventfd, which is -1 while MSI is off. */
void pci_set_msi(int eventfd);
bool pci_send_msi(void);

#endif
