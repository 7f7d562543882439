/* SPDX-License-Identifier: MIT */
/* Reads a vector register in another order of lanes. */
#ifndef ISA_PERMUTE_H
#define ISA_PERMUTE_H

#include "lanes.h"

#define ROW 16

/* @to[lane] = @from[@index[lane] % 32]. @to may be either of the others. */
INLINE void gather_lanes(u32 *to, const u32 *from, const u32 *index)
{
	const __m256 *part = (const __m256 *)from;
	__m256 p0 = part[0], p1 = part[1], p2 = part[2], p3 = part[3];

	for (int i = 0; i < LANES / 8; i++) {
		__m256i at = ((const __m256i *)index)[i];
		__m256 bit3 = _mm256_castsi256_ps(_mm256_slli_epi32(at, 28));
		__m256 bit4 = _mm256_castsi256_ps(_mm256_slli_epi32(at, 27));
		__m256 low = _mm256_blendv_ps(_mm256_permutevar8x32_ps(p0, at),
					      _mm256_permutevar8x32_ps(p1, at), bit3);
		__m256 high = _mm256_blendv_ps(_mm256_permutevar8x32_ps(p2, at),
					       _mm256_permutevar8x32_ps(p3, at), bit3);

		((__m256 *)to)[i] = _mm256_blendv_ps(low, high, bit4);
	}
}

/* Fills @to, with zero where the source lane is not @readable. Returns the other lanes. */
INLINE u32 read_lanes(u32 *to, const u32 *from, const u32 *index, u32 readable)
{
	u32 found[LANES] VECTOR;

	gather_lanes(to, from, index);
	if (readable == ALL_LANES)
		return ALL_LANES;
	for_all_lanes(lane) {
		found[lane] = -(readable >> (index[lane] & 31) & 1);
		to[lane] &= found[lane];
	}
	return to_mask(found);
}

/* @selects has a nibble for each lane of a row. @other_row is 0, or ROW to cross over. */
INLINE void row_indices(u32 *index, u64 selects, u32 other_row)
{
	u32 low = selects, high = selects >> 32;

	for_all_lanes(lane)
		index[lane] = ((lane & 8 ? high : low) >> (lane & 7) * 4 & 15) |
			      ((lane & ROW) ^ other_row);
}

enum { FETCH_INACTIVE = 1, BOUND_CTRL = 2 };

#endif
