/* SPDX-License-Identifier: MIT */
/* The card's memory, by offset. */
#ifndef EMU_VRAM_H
#define EMU_VRAM_H

#include "util.h"

#define SMALL_BAR_BYTES		(256 * MIB)
/* At the top of VRAM. */
#define FIRMWARE_VRAM_BYTES	(16 * MIB)
/* Where VRAM lies among the addresses of VMID 0. */
#define FB_LOCATION		0x8000000000ull

void vram_init(void);
int vram_fd(void);
uint64_t vram_size(void);
/* Where VRAM lies among the physical addresses that page tables hold. */
uint64_t vram_physical_base(void);

/* Replaces the contents with junk. That goes on in the background until vram_await(). */
void vram_lose(void);
void vram_await(void);

/* The result is good up to the end of its page. */
uint8_t *vram_pointer(uint64_t offset);
void vram_copy(uint64_t offset, void *data, size_t size, bool write);

#endif
