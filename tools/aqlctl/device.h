/* SPDX-License-Identifier: MIT */
/* Chooses among the GPUs that the driver holds. */
#ifndef AQLCTL_DEVICE_H
#define AQLCTL_DEVICE_H

#include <limits.h>

#include <libaql.h>

#include "aqlctl.h"

#define DEVICE_HELP "  -d, --device GPU  its number from 0, its PCI address or its render node\n"

#define PCI_ADDRESS_BYTES 20

/* Exits with the library's explanation if @result is an error. */
int must(int result);

/* Opens the GPU that @choice names, or the first for NULL, and gives its node. Or exits. */
struct aql_device *device_open(const char *choice, char node[PATH_MAX]);
void device_address(const struct aql_device *device, char address[PCI_ADDRESS_BYTES]);

/* Spells [DOMAIN:]BUS:DEVICE.FUNCTION as sysfs does. False if @text is not of that form. */
bool pci_address_parse(const char *text, char address[PCI_ADDRESS_BYTES]);

#endif /* AQLCTL_DEVICE_H */
