/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_STATUS_H
#define AQL_STATUS_H

#include "aql_queue.h"

int aql_status_get(struct aql_queues *queues, struct drm_aql_queue_status *args);
void aql_status_print(struct aql_queues *queues, struct drm_printer *p);
void aql_status_dump(struct aql_queues *queues, struct drm_printer *p, ktime_t deadline);

#endif
