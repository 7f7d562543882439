/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_IMPORT_H
#define AQL_IMPORT_H

struct aql_bo_owner;
struct drm_aql_gem_import;

int aql_import_create(struct aql_bo_owner *owner, struct drm_aql_gem_import *args);

#endif
