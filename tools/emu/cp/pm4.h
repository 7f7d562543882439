/* SPDX-License-Identifier: MIT */
/* The interpreter of PM4, the command processor's native packets. */
#ifndef EMU_PM4_H
#define EMU_PM4_H

#include "blocks/gfx.h"
#include "blocks/stream.h"
#include "cp/dispatch.h"
#include "engine.h"

#define PM4_LEVELS	3
#define PM4_OPCODES	256

struct pm4 {
	struct seat seat;
	bool privileged;
	unsigned int doorbell_id;
	/* The queue's COMPUTE_ registers and last dispatch, or NULL if it cannot dispatch. */
	struct compute *compute;
	const struct dispatch *dispatch;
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

/* Tables of PM4_OPCODES handlers, or NULL, for the packets that only some queues know. */
struct pm4_extensions {
	const struct pm4_handler *compute;
	const struct pm4_handler *privileged;	/* used only if the queue is privileged */
};

/* Executes packets until the streams are empty (PACKET_DONE), or for one turn. */
enum verdict pm4_run(struct pm4 *pm4, const struct pm4_extensions *extensions);
/* Enters the buffer that the body of an INDIRECT_BUFFER packet names. */
enum verdict pm4_call(struct pm4 *pm4, const uint32_t *body);
/* Reports a packet that is malformed, or that the model does not know. */
enum verdict pm4_reject(const struct pm4 *pm4, const char *problem, uint32_t dword);
bool pm4_has_waves(const struct pm4 *pm4);
/* What a verdict of pm4_run() means for the engine that runs the ring. */
enum progress pm4_progress(enum verdict verdict);

#endif
