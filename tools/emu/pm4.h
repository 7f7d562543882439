/* SPDX-License-Identifier: MIT */
/* The interpreter of PM4, the command processor's native packets. */
#ifndef EMU_PM4_H
#define EMU_PM4_H

#include "engine.h"
#include "gfx.h"
#include "stream.h"

#define PM4_LEVELS	3
#define PM4_OPCODES	256

struct pm4 {
	struct seat seat;
	bool privileged;
	unsigned int doorbell_id;
	struct compute *compute;		/* NULL where the model does not dispatch */
	unsigned int level;
	struct stream streams[PM4_LEVELS];	/* a ring, then nested indirect buffers */
};

struct pm4_packet {
	struct pm4 *pm4;
	struct agent agent;	/* for its data */
	unsigned int count;	/* of dwords in the body */
	const uint32_t *body;
};

struct pm4_handler {
	enum verdict (*run)(const struct pm4_packet *packet);
	unsigned int least_count;
};

/* Runs until the streams are empty (PACKET_DONE), or for one turn. */
enum verdict pm4_run(struct pm4 *pm4);
/* Enters the buffer that the body of an INDIRECT_BUFFER packet names. */
enum verdict pm4_call(struct pm4 *pm4, const uint32_t *body);
/* Reports a packet that is malformed, or that the model does not know. */
enum verdict pm4_reject(const struct pm4 *pm4, const char *problem, uint32_t dword);
bool pm4_has_waves(const struct pm4 *pm4);
/* What a verdict of pm4_run() means for the engine that runs the ring. */
enum progress pm4_progress(enum verdict verdict);

#endif
