// SPDX-License-Identifier: MIT
/* A kernel for each kind of argument that "aqlctl run" takes. */

kernel void add(global uint *sum, const global uint *addend, uint more)
{
	uint i = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() +
		 __builtin_amdgcn_workitem_id_x();

	sum[i] += addend[i] + more;
}

struct __attribute__((packed)) scalars {
	char i8;
	ushort u16;
	int i32;
	long i64;
	float f32;
	double f64;
	uint2 pair;
};

kernel void scalars(global struct scalars *out, char i8, ushort u16, int i32, long i64, float f32,
		    double f64, uint2 pair)
{
	*out = (struct scalars){ i8, u16, i32, i64, f32, f64, pair };
}

/* Reverses a workgroup's words. */
kernel void reverse(global uint *words, local uint *tile)
{
	uint i = __builtin_amdgcn_workitem_id_x();

	tile[__builtin_amdgcn_workgroup_size_x() - 1 - i] = words[i];
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
	words[i] = tile[i];
}

/* Saves the packet that launched it. */
kernel void packet(global uint16 *out)
{
	*out = *(constant uint16 *)__builtin_amdgcn_dispatch_ptr();
}

kernel void endless(volatile global uint *word)
{
	for (;;) {
		*word = 1;
		__builtin_amdgcn_s_sleep(32);
	}
}

kernel void aborts(volatile global uint *word)
{
	*word = 1;
	__builtin_trap();
}
