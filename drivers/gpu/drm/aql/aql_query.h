/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_QUERY_H
#define AQL_QUERY_H

struct aql_device;
struct drm_aql_query;

int aql_query(struct aql_device *adev, struct drm_aql_query *args);

#endif
