/* SPDX-License-Identifier: MIT */
/* What the handler of an SDMA packet works with. */
#ifndef EMU_SDMA_PACKET_H
#define EMU_SDMA_PACKET_H

#include "blocks/stream.h"

#define SDMA_MAX_PACKET_DWORDS	13

struct sdma_queue {
	bool halted;
	unsigned int level;
	struct stream streams[2];	/* the ring and an indirect buffer */
	uint64_t done;			/* how much of its work the current packet has done */
};

struct sdma_packet {
	struct sdma_queue *queue;
	struct stream *stream;
	struct agent agent;		/* for its data */
	uint32_t dwords[SDMA_MAX_PACKET_DWORDS];
	uint64_t extra_dwords;		/* to be skipped after it */
};

struct sdma_handler {
	uint8_t opcode, sub_opcode;
	uint8_t dwords;
	enum verdict (*run)(struct sdma_packet *packet);
};

#endif
