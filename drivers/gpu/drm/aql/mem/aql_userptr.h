/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_USERPTR_H
#define AQL_USERPTR_H

#include <linux/types.h>

struct aql_bo;
struct aql_client;
struct aql_userptrs;
struct aql_vm;

struct aql_userptrs *aql_userptrs_create(struct aql_vm *vm);
void aql_userptrs_ask_to_resume(struct aql_client *client);
void aql_userptrs_sync(struct aql_userptrs *userptrs);
void aql_userptrs_stop(struct aql_userptrs *userptrs);
void aql_userptrs_destroy(struct aql_userptrs *userptrs);

bool aql_userptr_is_present(const struct aql_bo *bo, u64 offset, u64 size);
void aql_userptr_retry_holes(struct aql_bo *bo);
void aql_userptr_count_share(struct aql_bo *bo, u64 offset, u64 size, int change);

#endif
