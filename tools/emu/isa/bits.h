/* SPDX-License-Identifier: MIT */
/* Bit operations that the scalar and vector units share. */
#ifndef ISA_BITS_H
#define ISA_BITS_H

#include "wave.h"

#define MIN(x, y)		((x) < (y) ? (x) : (y))
#define MAX(x, y)		((x) > (y) ? (x) : (y))
#define CLAMP(x, low, high)	MIN(MAX(x, low), high)

INLINE u32 reverse32(u32 x)
{
	x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
	x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
	x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
	return __builtin_bswap32(x);
}

/* The searches give -1 when they find nothing. */
INLINE i32 trailing_zeros(u64 x)
{
	return x ? __builtin_ctzll(x) : -1;
}

INLINE i32 leading_zeros32(u32 x)
{
	return x ? __builtin_clz(x) : -1;
}

INLINE i32 leading_zeros64(u64 x)
{
	return x ? __builtin_clzll(x) : -1;
}

#endif
