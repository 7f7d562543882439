// SPDX-License-Identifier: MIT
/* Kernels whose metadata sets rules for a launch. */
#define __global__ extern "C" __attribute__((global))

struct alignas(512) aligned {
	unsigned int value;
};

__global__ __attribute__((amdgpu_max_num_work_groups(4, 2, 1))) void few_groups()
{
}

__global__ void over_aligned(unsigned long *out, aligned argument)
{
	out[0] = (unsigned long)__builtin_amdgcn_kernarg_segment_ptr();
	out[1] = argument.value;
}
