/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_STATUS_H
#define AQL_STATUS_H

#include "queue/aql_ring.h"

struct drm_printer;

void aql_status_print(const struct drm_aql_queue_status *status, const struct aql_ring *ring,
		      u32 priority, struct drm_printer *p);
void aql_status_print_packets(const struct drm_aql_queue_status *status,
			      const struct aql_ring *ring, struct drm_printer *p);

#endif
