/* SPDX-License-Identifier: MIT */
/* Memory as the engines see it, through a hub. Each call returns false after a fault. */
#ifndef EMU_MEM_H
#define EMU_MEM_H

#include "blocks/hub.h"

/*
 * An aligned access of 2, 4 or 8 bytes is atomic, with acquire or release order.
 * A read that fails gives zeros.
 */
bool mem_read(const struct agent *agent, uint64_t va, void *data, size_t size);
bool mem_write(const struct agent *agent, uint64_t va, const void *data, size_t size);
/* Like mem_read(), for packets, which must lie in executable pages. */
bool mem_fetch(const struct agent *agent, uint64_t va, void *data, size_t size);

bool mem_write32(const struct agent *agent, uint64_t va, uint32_t value);
bool mem_write64(const struct agent *agent, uint64_t va, uint64_t value);
/* Without @pcie_atomics, an addition in system memory is a read and then a write. */
bool mem_add64(const struct agent *agent, uint64_t va, uint64_t addend, bool pcie_atomics);

#endif
