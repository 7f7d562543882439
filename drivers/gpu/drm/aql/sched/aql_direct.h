/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_DIRECT_H
#define AQL_DIRECT_H

#include "sched/aql_slots.h"

struct aql_entity *aql_direct_create(struct aql_context *context,
				     const struct aql_entity_config *config);
void aql_direct_set_cu_mask(struct aql_entity *entity, const u32 *cu_mask);

/* The operations of &struct aql_loader_ops. The caller holds an access. */
void aql_direct_load(struct aql_entity *entity);
void aql_direct_ring(struct aql_entity *entity, u64 index);
void aql_direct_drain(struct aql_entity *entity);
bool aql_direct_has_left(struct aql_entity *entity, bool linger);
bool aql_direct_kill(struct aql_entity *entity);
bool aql_direct_scrub(struct aql_context *context);

#endif
