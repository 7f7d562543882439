// SPDX-License-Identifier: MIT
/* The kernels of the demo and of the longer examples. */
#include <libaql_device.h>

#include "tile.h"

AQL_KERNEL void vector_add(float *sum, const float *a, const float *b)
{
	uint32_t i = aql_global_id();

	sum[i] = a[i] + b[i];
}

AQL_KERNEL void scale(float *out, const float *in, float factor)
{
	uint32_t i = aql_global_id();

	out[i] = in[i] * factor;
}

/* Square matrices whose side is a multiple of TILE, in workgroups of TILE by TILE. */
AQL_KERNEL void matrix_multiply(float *product, const float *a, const float *b, uint32_t side)
{
	AQL_LDS float tile_a[TILE][TILE], tile_b[TILE][TILE];
	uint32_t x = __builtin_amdgcn_workitem_id_x(), y = __builtin_amdgcn_workitem_id_y();
	uint32_t column = __builtin_amdgcn_workgroup_id_x() * TILE + x;
	uint32_t row = __builtin_amdgcn_workgroup_id_y() * TILE + y;
	float sum = 0;

	for (uint32_t start = 0; start < side; start += TILE) {
		tile_a[y][x] = a[row * side + start + x];
		tile_b[y][x] = b[(start + y) * side + column];
		aql_group_barrier();
		for (uint32_t k = 0; k < TILE; k++)
			sum += tile_a[y][k] * tile_b[k][x];
		aql_group_barrier();
	}
	product[row * side + column] = sum;
}
