/* SPDX-License-Identifier: MIT */
/* The bus interface: indirect access, the HDP flush registers and doorbell routing. */
#ifndef EMU_NBIO_H
#define EMU_NBIO_H

#include "util.h"

enum doorbell_route { ROUTE_NOWHERE, ROUTE_CP, ROUTE_IH, ROUTE_SDMA };

void nbio_init(void);
void nbio_reset(void);
/* Returns the block that receives a write to the doorbell at @offset. */
enum doorbell_route nbio_route_doorbell(uint32_t offset);
/* Whether the driver has set up the routing of the doorbell at @offset to the command processor. */
bool nbio_routes_to_cp(uint32_t offset);

#endif
