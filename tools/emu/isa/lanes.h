/* SPDX-License-Identifier: MIT */
/* Loops over the 32 lanes of a vector register, and masks of lanes. */
#ifndef ISA_LANES_H
#define ISA_LANES_H

#include <immintrin.h>

#include "wave.h"

#define VECTOR		__attribute__((aligned(32)))

/* A register is four host vectors of eight lanes. */
#define VECTOR_LANES	8
#define VECTORS		(LANES / VECTOR_LANES)

typedef u32 u32x8 __attribute__((vector_size(32)));
typedef i32 i32x8 __attribute__((vector_size(32)));

INLINE u32x8 *vectors_of(struct wave *w, unsigned int reg)
{
	return (u32x8 *)(w->r + reg);
}

/* Marks a loop whose iterations are independent, for the compiler to turn into host vectors. */
#ifdef __clang__
#define INDEPENDENT	_Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT	_Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

#define for_all_lanes(lane)	INDEPENDENT for (int lane = 0; lane < LANES; lane++)
#define for_all_halves(half)	INDEPENDENT for (int half = 0; half < 2 * LANES; half++)
#define for_all_vectors(i)	_Pragma("GCC unroll 4") for (int i = 0; i < VECTORS; i++)

/* Visits the lanes of a mask, lowest first. */
#define for_each_lane(lane, lanes) \
	for (u32 rest = (lanes), lane; rest && (lane = __builtin_ctz(rest), 1); rest &= rest - 1)

static const u32 lane_bit[LANES] VECTOR = {
	1u << 0, 1u << 1, 1u << 2, 1u << 3, 1u << 4, 1u << 5, 1u << 6, 1u << 7,
	1u << 8, 1u << 9, 1u << 10, 1u << 11, 1u << 12, 1u << 13, 1u << 14, 1u << 15,
	1u << 16, 1u << 17, 1u << 18, 1u << 19, 1u << 20, 1u << 21, 1u << 22, 1u << 23,
	1u << 24, 1u << 25, 1u << 26, 1u << 27, 1u << 28, 1u << 29, 1u << 30, 1u << 31,
};

/* A condition as a lane holds it: all ones or zero. */
INLINE u32 truth(bool condition)
{
	return condition ? ~0u : 0;
}

/* Packs a vector of truth() values into a mask. */
INLINE u32 to_mask(const u32 *truths)
{
	const __m256 *part = (const __m256 *)truths;

	return (u32)_mm256_movemask_ps(part[0]) | (u32)_mm256_movemask_ps(part[1]) << 8 |
	       (u32)_mm256_movemask_ps(part[2]) << 16 | (u32)_mm256_movemask_ps(part[3]) << 24;
}

/* Copies the @lanes of @from. */
INLINE void merge_lanes(u32 *to, const u32 *from, u32 lanes)
{
	for_all_lanes(lane) {
		u32 take = truth(lanes & lane_bit[lane]);

		to[lane] = (from[lane] & take) | (to[lane] & ~take);
	}
}

#endif
