/* SPDX-License-Identifier: MIT */
#ifndef AQLCTL_PCIE_H
#define AQLCTL_PCIE_H

#include "card.h"

enum atomics { ATOMICS_WORK, ATOMICS_BLOCKED, ATOMICS_UNKNOWN };

/* Tells whether the card's atomics reach system memory. If not, @obstacle is where they stop. */
enum atomics pcie_atomics(const struct card *card, char obstacle[PCI_ADDRESS_BYTES]);

#endif /* AQLCTL_PCIE_H */
