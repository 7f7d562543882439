/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_USERPTR_H
#define AQL_USERPTR_H

struct aql_bo_owner;
struct drm_aql_gem_userptr;

int aql_userptr_create(struct aql_bo_owner *owner, struct drm_aql_gem_userptr *args);

#endif
