// SPDX-License-Identifier: MIT
/* What only OpenCL C can declare. */

struct pair {
	short small;
	long large;
};

kernel void mixed_args(global long *out, char c, struct pair pair, short s, double d, int4 vector)
{
	out[0] = c;
	out[1] = pair.small;
	out[2] = pair.large;
	out[3] = s;
	out[4] = (long)d;
	out[5] = vector.w;
}

kernel void local_args(global uint *out, local char *first, local long *second)
{
	local volatile uint fixed[3];

	fixed[out[0] % 3] = 1;
	first[0] = 2;
	second[0] = 3;
	out[0] = (uint)first;
	out[1] = (uint)second;
}

kernel __attribute__((reqd_work_group_size(8, 4, 1))) void fixed_group(void)
{
}

/* The index is hidden from the compiler, which must then ask for every hidden argument. */
kernel void copy_hidden(global uint *out, uint count)
{
	constant uint *hidden = (constant uint *)__builtin_amdgcn_implicitarg_ptr();

	for (uint i = 0; i < count; i++)
		out[i] = hidden[i];
}

/* Each work-item takes every Nth index, N being the size of the grid as the kernel is told it. */
kernel void stride_loop(global uint *visits, uint count)
{
	uint size = __builtin_amdgcn_workgroup_size_x();
	uint groups = *(constant uint *)__builtin_amdgcn_implicitarg_ptr();

	for (uint i = __builtin_amdgcn_workgroup_id_x() * size + __builtin_amdgcn_workitem_id_x();
	     i < count; i += groups * size)
		visits[i] += 1;
}
