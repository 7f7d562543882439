/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_FILE_H
#define AQL_FILE_H

struct drm_device;
struct drm_file;
struct drm_printer;

extern const struct file_operations aql_file_operations;

int aql_file_open(struct drm_device *drm, struct drm_file *file);
void aql_file_close(struct drm_device *drm, struct drm_file *file);
void aql_file_show_fdinfo(struct drm_printer *p, struct drm_file *file);

#endif
