/* SPDX-License-Identifier: MIT */
/* The two SDMA engines, each with eight queues. */
#ifndef EMU_SDMA_H
#define EMU_SDMA_H

#include "engine.h"
#include "stream.h"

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

void sdma_init(void);
void sdma_reset(void);
void sdma_doorbell(uint32_t offset, uint64_t value);
enum progress sdma_step(void);

#endif
