/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_FORWARD_H
#define AQL_FORWARD_H

#include "queue/aql_ring.h"

struct aql_descriptor_cache;
struct aql_forwarder;

/* The caller serialises the calls on one forwarder. */
struct aql_forwarder *aql_forwarder_create(struct aql_ring *ring, u32 queue_id, bool strict,
					   struct aql_descriptor_cache *cache);
void aql_forwarder_destroy(struct aql_forwarder *forwarder);

void aql_forwarder_announce(struct aql_forwarder *forwarder, u64 end);
bool aql_forwarder_has_next(const struct aql_forwarder *forwarder);
bool aql_forward(struct aql_forwarder *forwarder, struct aql_rejection *rejection);

#endif
