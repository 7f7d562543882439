/* SPDX-License-Identifier: MIT */
#ifndef LIBAQL_DEVICE_H
#define LIBAQL_DEVICE_H

/**
 * DOC: Kernels in plain C
 *
 * Mark an entry point ``AQL_KERNEL`` and a workgroup's variable ``AQL_LDS``. The
 * ten ids are those of the krnl crate, and describe a one-dimensional launch::
 *
 *	global_id = group_id * threads + thread_id
 *	thread_id = subgroup_id * subgroup_threads + subgroup_thread_id
 *
 * ``threads`` is the size that was asked for, in every group. ``groups`` counts
 * a partial last group, and in that group ``subgroups`` counts the waves that exist.
 */

/* The host's <stdint.h> does not compile for the GPU. These agree with clang's own. */
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINT64_TYPE__ uint64_t;

#define AQL_KERNEL	__attribute__((amdgpu_kernel, visibility("protected")))
#define AQL_LDS		static __attribute__((address_space(3), loader_uninitialized))
#define AQL_CONSTANT	__attribute__((address_space(4)))

/* struct aql_dispatch_packet, for code that has no Linux headers. */
struct aql_dispatch {
	uint16_t header;
	uint16_t setup;
	uint16_t workgroup_size[3];
	uint16_t reserved0;
	uint32_t grid_size[3];
	uint32_t private_segment_size;
	uint32_t group_segment_size;
	uint64_t kernel_object;
	uint64_t kernarg_address;
	uint64_t reserved2;
	uint64_t completion_signal;
};

/**
 * aql_dispatch() - Get the packet that started this kernel.
 */
static inline const AQL_CONSTANT struct aql_dispatch *aql_dispatch(void)
{
	return (const AQL_CONSTANT struct aql_dispatch *)__builtin_amdgcn_dispatch_ptr();
}

/**
 * aql_threads() - Count the work-items of a whole workgroup.
 */
static inline uint32_t aql_threads(void)
{
	/* In a partial group, the builtin for this gives different sizes in different compilers. */
	return aql_dispatch()->workgroup_size[0];
}

/**
 * aql_thread_id() - Number this work-item within its workgroup.
 */
static inline uint32_t aql_thread_id(void)
{
	return __builtin_amdgcn_workitem_id_x();
}

/**
 * aql_global_threads() - Count the work-items of the grid.
 */
static inline uint32_t aql_global_threads(void)
{
	return __builtin_amdgcn_grid_size_x();
}

/**
 * aql_groups() - Count the workgroups.
 */
static inline uint32_t aql_groups(void)
{
	return (aql_global_threads() - 1) / aql_threads() + 1;
}

/**
 * aql_group_id() - Number this workgroup.
 */
static inline uint32_t aql_group_id(void)
{
	return __builtin_amdgcn_workgroup_id_x();
}

/**
 * aql_global_id() - Number this work-item within the grid.
 */
static inline uint32_t aql_global_id(void)
{
	return aql_group_id() * aql_threads() + aql_thread_id();
}

/**
 * aql_subgroup_threads() - Count the lanes of a wave: 32 or 64.
 */
static inline uint32_t aql_subgroup_threads(void)
{
	return __builtin_amdgcn_wavefrontsize();
}

/**
 * aql_subgroups() - Count the waves of this workgroup.
 */
static inline uint32_t aql_subgroups(void)
{
	uint32_t left = aql_global_threads() - aql_group_id() * aql_threads();
	uint32_t present = left < aql_threads() ? left : aql_threads();

	return (present - 1) / aql_subgroup_threads() + 1;
}

/**
 * aql_subgroup_id() - Number this wave within its workgroup.
 */
static inline uint32_t aql_subgroup_id(void)
{
	return aql_thread_id() / aql_subgroup_threads();
}

/**
 * aql_subgroup_thread_id() - Number this lane within its wave.
 */
static inline uint32_t aql_subgroup_thread_id(void)
{
	uint32_t low = __builtin_amdgcn_mbcnt_lo(~0U, 0);

	return aql_subgroup_threads() == 32 ? low : __builtin_amdgcn_mbcnt_hi(~0U, low);
}

/**
 * aql_group_barrier() - Wait for the whole workgroup, and see what it has written.
 */
static inline void aql_group_barrier(void)
{
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

/**
 * aql_dynamic_lds() - Get the LDS that the launch added to the kernel's static part.
 */
static inline __attribute__((address_space(3))) void *aql_dynamic_lds(void)
{
	extern __attribute__((address_space(3), aligned(16))) char aql_dynamic_lds_start[];

	return aql_dynamic_lds_start;
}

#endif /* LIBAQL_DEVICE_H */
