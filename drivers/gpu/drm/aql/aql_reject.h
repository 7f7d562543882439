/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_REJECT_H
#define AQL_REJECT_H

#include "aql_queue.h"

void aql_reject(struct aql_queue *queue, const struct aql_rejection *rejection);
void aql_reject_settle(struct aql_queue *queue, bool stopped);
void aql_reject_blank_packet(struct aql_queue *queue);

void aql_reject_interrupt(struct aql_queues *queues, u32 doorbell_slot, u32 code);
void aql_reject_work(struct work_struct *work);
void aql_reject_unannounced(struct aql_queue *queue);
void aql_reject_rescan(struct aql_queues *queues);

#endif
