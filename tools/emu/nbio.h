/* SPDX-License-Identifier: MIT */
/* The bus interface: indirect access, the HDP flush registers and doorbell routing. */
#ifndef EMU_NBIO_H
#define EMU_NBIO_H

#include "util.h"

void nbio_init(void);
void nbio_reset(void);
/* The dword address that an access to @address really reaches. */
uint32_t nbio_remap(uint32_t address);
void nbio_doorbell(uint32_t offset, uint64_t value);
/* Whether a doorbell at @offset gets as far as the command processor. */
bool nbio_routes_to_cp(uint32_t offset);

#endif
