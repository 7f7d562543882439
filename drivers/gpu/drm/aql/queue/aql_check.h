/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_CHECK_H
#define AQL_CHECK_H

#include <aql/hsa.h>

#include "aql_drm.h"
#include "mem/aql_mem.h"

struct aql_descriptor_cache;

/**
 * struct aql_check - A run of checks under one hold of the address space's lock.
 * @client: The file.
 * @cache: Its cache of kernel descriptors, or NULL to read each from memory.
 * @strict: Hold packets to the letter of HSA.
 * @code: The mapping that the last packet's code was in, as the next one's most likely is.
 * @kernarg: The same for its arguments.
 * @signal: The same for its signals.
 * @kernel_object: The address of its kernel's descriptor.
 * @descriptor: That descriptor.
 *
 * The caller sets the first three fields, and zeroes the rest.
 */
struct aql_check {
	struct aql_client *client;
	struct aql_descriptor_cache *cache;
	bool strict;

	struct aql_vm_range code, kernarg, signal;
	u64 kernel_object;
	struct aql_kernel_descriptor descriptor;
};

struct aql_descriptor_cache *aql_descriptor_cache_create(void);

bool aql_check_packet(struct aql_check *check, const union aql_packet *packet,
		      struct drm_aql_violation *violation);

#endif
