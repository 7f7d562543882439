/* SPDX-License-Identifier: GPL-2.0-only */
/* What only root does to a device: take it from its driver, and read what it leaves behind. */
#ifndef SELFTESTS_MACHINE_H
#define SELFTESTS_MACHINE_H

#include "gpu.h"

/* A new file of this device, or NULL. */
struct gpu *device_open(const char *pci_name);
/* Whether a new file runs a kernel. It waits for a reset that is under way. */
bool device_works(const char *pci_name);
bool device_is_bound(const char *pci_name);
bool device_is_bus_master(const char *pci_name);
/* On failure, errno is the probe's. */
bool device_bind(const char *pci_name);
void device_unbind(const char *pci_name);
/* Has the PCI core reset it. */
bool device_reset(const char *pci_name);
/* Takes it off the bus, as the hot-plug controller would. */
void device_remove(const char *pci_name);
void bus_rescan(void);

/* Permissions of the render node, which a new probe forgets where there is no udev. */
mode_t device_mode(const char *pci_name);
/* Brings the device back from any of those states, or from being wedged. */
void device_restore(const char *pci_name, mode_t mode);

/* The text of the device's dump, to be freed, or NULL. Taking it makes room for the next. */
char *coredump_take(const char *pci_name);

/* Starts to follow the kernel's log. */
int log_follow(void);
/* The messages since the last call, to be freed. */
char *log_read(int fd);

#endif
