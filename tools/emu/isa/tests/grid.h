/* SPDX-License-Identifier: MIT */
/* What the test kernels need to know about their place in the grid. */
#ifndef GRID_H
#define GRID_H

#define GROUP_SIZE	96	/* a whole wave64 and a partial one */
#define LOCAL_ID	__builtin_amdgcn_workitem_id_x()
#define GROUP_ID	__builtin_amdgcn_workgroup_id_x()
#define GLOBAL_ID	(GROUP_ID * GROUP_SIZE + LOCAL_ID)

#define KERNEL		__attribute__((amdgpu_kernel, visibility("default")))

#endif
