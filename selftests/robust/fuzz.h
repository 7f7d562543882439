/* SPDX-License-Identifier: GPL-2.0-only */
/* Random calls on one open file, which several threads share with no locking. */
#ifndef SELFTESTS_FUZZ_H
#define SELFTESTS_FUZZ_H

#include "queue.h"

#define FUZZ_QUEUES	4
#define FUZZ_SIGNALS	8
#define FUZZ_IDS	4
#define FUZZ_PACKETS	6

enum fuzz_object {
	FUZZ_HANDLE, FUZZ_QUEUE, FUZZ_SIGNAL, FUZZ_WATCH, FUZZ_EVENT_RING, FUZZ_OBJECTS
};

struct fuzz_file {
	struct gpu *gpu;
	/* Where it imports buffers from. */
	const struct fuzz_file *neighbour;
	int eventfd;
	/* The latest ids of each kind, alive or not. */
	uint32_t ids[FUZZ_OBJECTS][FUZZ_IDS];
	struct queue queues[FUZZ_QUEUES];
	struct drm_aql_queue_create queue_arguments[FUZZ_QUEUES];
	union aql_packet packets[FUZZ_PACKETS];
	struct aql_amd_signal *signals;
	struct drm_aql_event_ring *event_ring;
};

struct fuzz_thread {
	struct fuzz_file *file;
	uint64_t seed;
};

struct fuzz_action {
	const char *name;
	/* Returns 0 or a negative errno. */
	int (*run)(struct fuzz_thread *thread);
	unsigned int weight;
};

/* Ends with one that has no name. */
extern const struct fuzz_action fuzz_actions[];

void fuzz_file_open(struct fuzz_file *file);
void fuzz_file_close(struct fuzz_file *file);

#endif
