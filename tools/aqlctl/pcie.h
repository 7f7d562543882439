/* SPDX-License-Identifier: MIT */
#ifndef AQLCTL_PCIE_H
#define AQLCTL_PCIE_H

#include "device.h"

enum atomics { ATOMICS_WORK, ATOMICS_BLOCKED, ATOMICS_UNKNOWN };

/* Whether a device's atomic operations get to memory. If not, @obstacle is where they end. */
enum atomics pcie_atomics(const char *address, char obstacle[PCI_ADDRESS_BYTES]);

#endif /* AQLCTL_PCIE_H */
