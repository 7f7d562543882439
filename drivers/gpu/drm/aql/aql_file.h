/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_FILE_H
#define AQL_FILE_H

#include <linux/ktime.h>

struct aql_client;
struct drm_device;
struct drm_file;
struct drm_printer;

int aql_file_open(struct drm_device *drm, struct drm_file *file);
void aql_file_close(struct drm_device *drm, struct drm_file *file);
void aql_file_show_fdinfo(struct drm_printer *p, struct drm_file *file);
void aql_file_print(struct aql_client *client, struct drm_printer *p, bool with_packets,
		    ktime_t deadline);

int aql_vm_set_param_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int aql_vm_status_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

#endif
