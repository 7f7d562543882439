/* SPDX-License-Identifier: MIT */
/* The guest memory that the card may reach, by bus address. */
#ifndef EMU_DMA_H
#define EMU_DMA_H

#include "util.h"

/* A range with no @fd exists but cannot be reached. Returns 0 or a negative errno. */
int dma_map(uint64_t address, uint64_t size, int fd, uint64_t offset, bool writable);
void dma_unmap(uint64_t address, uint64_t size);

/* The result is good up to the end of its page. NULL means that the access is lost. */
void *dma_pointer(uint64_t address, bool write);

#endif
