/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_FORWARD_H
#define AQL_FORWARD_H

#include "aql_queue.h"

int aql_forward_init(struct aql_queue *queue);
bool aql_forward_fetch(const struct aql_queue *queue, u64 index, union aql_packet *packet);
void aql_forward(struct aql_queue *queue);

int aql_forward_kick(struct aql_queues *queues, const struct drm_aql_queue_kick *args);
void aql_forward_trapped(void *queues, bool trapping_page);

#endif
