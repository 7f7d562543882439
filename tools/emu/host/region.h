/* SPDX-License-Identifier: MIT */
/* The host's accesses to the card: its BARs and its config space. */
#ifndef EMU_REGION_H
#define EMU_REGION_H

#include "util.h"

/* As VFIO numbers them. */
enum region {
	REGION_VRAM = 0,
	REGION_DOORBELLS = 2,
	REGION_REGISTERS = 5,
	REGION_CONFIG = 7,
};

uint64_t region_size(unsigned int region);
void region_access(unsigned int region, uint64_t offset, void *data, size_t size, bool write);

#endif
