// SPDX-License-Identifier: MIT
/* The micro-operations that prepare a vector operation's sources and finish its result. */
#include "kernel.h"
#include "modifiers.h"

INLINE void splat(u32 *to, u32 value)
{
	for_all_lanes(lane)
		to[lane] = value;
}

UOP(isa_splat32)
{
	splat(w->r + u->d, w->r[u->a] | u->imm);
	return next(w, u);
}

UOP(isa_splat64)
{
	splat(w->r + u->d + LANES, w->r[u->a + 1] | u->imm >> 32);
	return isa_splat32(w, u);
}

KERNEL(isa_move, u32, u32, none, none, a)
KERNEL(isa_high_half, u32, u32, none, none, a >> 16)
KERNEL(isa_insert_low, u16, u16, none, none, a)
KERNEL(isa_insert_high, u32, u32, none, none, a << 16 | (old[lane] & 0xffff))

/* ABS clears the bits in the lower word of imm, then NEG flips those in the upper. */
KERNEL(isa_sign32, u32, u32, none, none, (a & ~(u32)imm) ^ (u32)(imm >> 32))

UOP(isa_sign64)
{
	const u32 *from = w->r + u->a, clear = u->imm, flip = u->imm >> 32;
	u32 *to = w->r + u->d;

	for_all_lanes(lane) {
		to[lane] = from[lane];
		to[lane + LANES] = (from[lane + LANES] & ~clear) ^ flip;
	}
	return next(w, u);
}

KERNEL(isa_flush16, u16, u32, none, none, a & 0x7c00 ? a : a & 0x8000)
KERNEL(isa_flush32, u32, u32, none, none, a & 0x7f800000 ? a : a & SIGN32)
KERNEL(isa_flush64, u64, u64, none, none, a & 0x7ff0000000000000 ? a : a & SIGN64)

/* OMOD. Adding zero turns -0 into +0, as the hardware does. */
KERNEL(isa_scale32, f32, f32, none, none, a * to_f32(imm) + 0.0f)
KERNEL(isa_scale64, f64, f64, none, none, a * to_f32(imm) + 0.0)

#define CLAMP_TO_UNIT(x) \
	((x) > 0 ? MIN(x, 1) : (isnan(x) && !(mode & MODE_DX10_CLAMP) ? (x) : 0))

KERNEL(isa_clamp32, f32, f32, none, none, CLAMP_TO_UNIT(a))
KERNEL(isa_clamp64, f64, f64, none, none, CLAMP_TO_UNIT(a))

UOP(isa_widen)
{
	const __m256i *from = (const __m256i *)(w->r + u->a);
	__m256 *to = (__m256 *)(w->r + u->d);

	for (int i = 0; i < LANES / 8; i++) {
		__m256i low = _mm256_and_si256(from[i], _mm256_set1_epi32(0xffff));

		to[i] = _mm256_cvtph_ps(_mm_packus_epi32(_mm256_castsi256_si128(low),
							 _mm256_extracti128_si256(low, 1)));
	}
	return next(w, u);
}

/* Rounds f32 to a half in bits 15:0 of a temporary. */
UOP(isa_narrow)
{
	const u32 *from = w->r + u->a;
	u32 *to = w->r + u->d;

	/* FP16_OVFL: finite values stop at the largest half. */
	if (w->mode & MODE_FP16_OVERFLOW) {
		for (int lane = 0; lane < LANES; lane++) {
			f32 value = to_f32(from[lane]);

			to[lane] = bits32(isfinite(value) ? CLAMP(value, -65504, 65504) : value);
		}
		from = to;
	}
	for (int i = 0; i < LANES / 8; i++) {
		__m256 singles = ((const __m256 *)from)[i];
		__m128i halves = _mm256_cvtps_ph(singles, _MM_FROUND_CUR_DIRECTION);

		((__m256i *)to)[i] = _mm256_cvtepu16_epi32(halves);
	}
	return next(w, u);
}

/* The host rounds to nearest except between two of these. imm is a value of MODE's field. */
UOP(isa_set_rounding)
{
	static const unsigned int host_mode[] = {
		_MM_ROUND_NEAREST, _MM_ROUND_UP, _MM_ROUND_DOWN, _MM_ROUND_TOWARD_ZERO,
	};

	_MM_SET_ROUNDING_MODE(host_mode[u->imm]);
	return next(w, u);
}
