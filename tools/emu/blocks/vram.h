/* SPDX-License-Identifier: MIT */
/* The card's memory, by offset. */
#ifndef EMU_VRAM_H
#define EMU_VRAM_H

#include "util.h"

#define SMALL_BAR_BYTES		(256 * MIB)
/* Reserved for firmware, at the top of VRAM. */
#define FIRMWARE_VRAM_BYTES	(16 * MIB)
/* The GPU address of VRAM in VMID 0. */
#define FB_LOCATION		0x8000000000ull

void vram_init(void);
int vram_fd(void);
uint64_t vram_size(void);
/* Returns the physical address of VRAM, as page table entries hold it. */
uint64_t vram_physical_base(void);

/* Replaces the contents with junk. That goes on in the background until vram_await(). */
void vram_lose(void);
void vram_await(void);

/* Returns a pointer to VRAM at @offset, which is valid up to the end of the page. */
uint8_t *vram_pointer(uint64_t offset);

#endif
