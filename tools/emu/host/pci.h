/* SPDX-License-Identifier: MIT */
/* The PCI function: config space and MSI. */
#ifndef EMU_PCI_H
#define EMU_PCI_H

#include "util.h"

void pci_reset(void);
void pci_read_config(uint64_t offset, void *data, size_t size);
void pci_write_config(uint64_t offset, const uint8_t *data, size_t size);
/* Whether the driver has set the bit that starts a function-level reset. */
bool pci_reset_requested(void);
bool pci_memory_enabled(void);

/* Whether bus mastering is on. Complains if it has not been on since the last reset. */
bool pci_may_master(void);
bool pci_atomics_enabled(void);

/* Takes over @eventfd, which is -1 while MSI is off. */
void pci_set_msi(int eventfd);
bool pci_send_msi(void);

#endif
