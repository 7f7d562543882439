/* SPDX-License-Identifier: MIT */
/* The SDMA packets that aql does not use. */
#ifndef EMU_PEER_MORE_SDMA_H
#define EMU_PEER_MORE_SDMA_H

#include "blocks/sdma_packet.h"

/* Ends with an empty entry. */
extern const struct sdma_handler more_sdma_handlers[];

#endif
