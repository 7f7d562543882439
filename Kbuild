# SPDX-License-Identifier: GPL-2.0-only

# The second path is for the "drm.h" that uapi/drm/aql_drm.h includes.
subdir-ccflags-y += -I$(src)/uapi -I$(srctree)/include/uapi/drm
subdir-ccflags-y += -I$(src) -I$(src)/uapi/drm -I$(src)/include

obj-m += drivers/gpu/drm/aql/

# For the coverage report of "make test-debug".
subdir-ccflags-$(CONFIG_GCOV_KERNEL) += $(CFLAGS_GCOV)
