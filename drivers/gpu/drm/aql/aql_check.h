/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_CHECK_H
#define AQL_CHECK_H

#include <aql/hsa.h>

#include "aql_vm.h"

struct aql_descriptor_cache;

/* A run of checks under one hold of &aql_vm.lock. Zero all but the first three fields. */
struct aql_check {
	struct aql_vm *vm;
	struct aql_descriptor_cache *cache;	/* may be null */
	bool strict;

	/* What the last packet used, as the next will most likely too. */
	struct aql_mapping *code, *kernarg, *signal;
	u64 kernel_object;
	struct aql_kernel_descriptor descriptor;
};

/* Freed with kvfree(). */
struct aql_descriptor_cache *aql_descriptor_cache_create(void);

bool aql_check_packet(struct aql_check *check, const union aql_packet *packet,
		      struct drm_aql_violation *violation);

#endif
