/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_EVENTFD_H
#define AQL_EVENTFD_H

#include <linux/sizes.h>

#include "aql_signal.h"

#define AQL_MAX_WATCHES		(2 * AQL_MAX_SIGNALS)
#define AQL_MAX_EVENT_RINGS	1024
#define AQL_MAX_EVENT_BYTES	SZ_16M

int aql_eventfd_arm(struct aql_signals *signals, struct drm_aql_signal_arm *args);
int aql_eventfd_disarm(struct aql_signals *signals, u32 id);
void aql_eventfd_fini(struct aql_signals *signals);

int aql_event_ring_create(struct aql_signals *signals, struct drm_aql_event_ring_create *args);
int aql_event_ring_destroy(struct aql_signals *signals, u32 id);

#endif
