// SPDX-License-Identifier: MIT
/* Kernels whose work-items cooperate. group_test.c computes what each must give. */
#include "grid.h"

#define TILE 8
#define SIDE 32

#define FETCH(op, pointer, value) __atomic_fetch_##op(pointer, value, __ATOMIC_RELAXED)

static void sync_group(void)
{
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

kernel void ids(global const uint *in, global uint *out)
{
	uint x = LOCAL_ID, y = __builtin_amdgcn_workitem_id_y();
	uint z = __builtin_amdgcn_workitem_id_z();
	uint lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));

	out[GROUP_ID * 105 + (z * 3 + y) * 5 + x] += 1 + lane;
}

kernel void matmul(global const uint *in, global uint *out)
{
	local uint a[TILE][TILE], b[TILE][TILE];
	uint x = LOCAL_ID, y = __builtin_amdgcn_workitem_id_y(), sum = 0;
	uint row = GROUP_ID / (SIDE / TILE) * TILE + y;
	uint column = GROUP_ID % (SIDE / TILE) * TILE + x;

	for (uint base = 0; base < SIDE; base += TILE) {
		a[y][x] = in[row * SIDE + base + x];
		b[y][x] = in[(SIDE + base + y) * SIDE + column];
		sync_group();
		for (uint k = 0; k < TILE; k++)
			sum += a[y][k] * b[k][x];
		sync_group();
	}
	out[row * SIDE + column] = sum;
}

static __attribute__((noinline)) uint load_flat(const uint *pointer)
{
	return *pointer;
}

/* Each work-item reads its mirror image's values, stored in every width. */
kernel void widths(global const uint *in, global uint *out)
{
	local char bytes[GROUP_SIZE];
	local short shorts[GROUP_SIZE];
	local ulong longs[GROUP_SIZE];
	local uint4 quads[GROUP_SIZE];
	uint value = in[GLOBAL_ID], other = GROUP_SIZE - 1 - LOCAL_ID;
	const uint *anywhere[] = { (local uint *)&quads[other], &in[GLOBAL_ID], &value };

	bytes[LOCAL_ID] = value;
	shorts[LOCAL_ID] = value >> 16;
	longs[LOCAL_ID] = (ulong)value << 20;
	quads[LOCAL_ID] = value * (uint4)(1, 2, 3, 4);
	sync_group();
	out[GLOBAL_ID] = bytes[other] + shorts[other] + (longs[other] >> 24) + quads[other].y +
			 quads[other].z + quads[other].w + load_flat(anywhere[value % 3]);
}

/* Totals within the group in LDS, then over the grid in memory. */
kernel void atomics(global const uint *in, global uint *out)
{
	local uint sum, largest, parity;
	local ulong long_sum;
	uint value = in[GLOBAL_ID], seen = 0;

	if (!LOCAL_ID)
		long_sum = sum = largest = parity = 0;
	sync_group();
	FETCH(add, &sum, value);
	FETCH(max, &largest, value);
	FETCH(xor, &parity, value);
	FETCH(add, &long_sum, value);
	sync_group();
	if (!LOCAL_ID) {
		FETCH(add, (global ulong *)out, long_sum);
		FETCH(sub, &out[2], sum);
		FETCH(max, &out[3], largest);
		FETCH(xor, &out[4], parity);
		while (!__atomic_compare_exchange_n(&out[5], &seen, seen + 3, true,
						    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
			;
	}
	FETCH(min, (global int *)&out[6], (int)value);
	FETCH(add, &out[16 + value % 16], 1);

	/* Every ticket is drawn exactly once. */
	FETCH(add, &out[32 + FETCH(add, &out[7], 1)], 1);
}

/* No group can finish until all have started. */
kernel void grid_sync(global const uint *in, global uint *out)
{
	out[1 + GLOBAL_ID] = in[GLOBAL_ID];
	sync_group();
	if (!LOCAL_ID) {
		__atomic_fetch_add(out, 1, __ATOMIC_RELEASE);
		while (__atomic_load_n(out, __ATOMIC_ACQUIRE) < 4)
			__builtin_amdgcn_s_sleep(1);
	}
	sync_group();
	out[1024 + GLOBAL_ID] = out[1 + (GLOBAL_ID + GROUP_SIZE) % (4 * GROUP_SIZE)];
}

/* The first wave spins, without sleeping, until the last has run. */
kernel void spin(global const uint *in, global uint *out)
{
	if (LOCAL_ID == GROUP_SIZE - 1)
		__atomic_store_n(out, 1, __ATOMIC_RELAXED);
	if (!LOCAL_ID) {
		while (!__atomic_load_n(out, __ATOMIC_RELAXED))
			;
		out[1] = 1;
	}
}
