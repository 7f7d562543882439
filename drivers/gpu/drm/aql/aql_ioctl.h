/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_IOCTL_H
#define AQL_IOCTL_H

#include <drm/drm_ioctl.h>

#include "aql_drm.h"

#define AQL_IOCTLS	(DRM_AQL_GEM_IMPORT + 1)

extern const struct drm_ioctl_desc aql_ioctls[AQL_IOCTLS];

#endif
