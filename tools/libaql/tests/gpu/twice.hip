// SPDX-License-Identifier: MIT
/* HIP, without the runtime's headers. */
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))

__device__ int addend = 3;

template <typename T> __global__ void twice(T *values)
{
	unsigned int i = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() +
			 __builtin_amdgcn_workitem_id_x();

	values[i] = 2 * values[i] + addend;
}

template __global__ void twice<int>(int *values);
