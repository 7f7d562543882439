/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_QUERY_H
#define AQL_QUERY_H

struct drm_device;
struct drm_file;

int aql_query_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

#endif
