// SPDX-License-Identifier: MIT
/* The micro-operations that prepare a vector operation's sources and finish its result. */
#include "float_ops.h"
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

/* OP_SEL and OP_SEL_HI. The lowest two bytes of imm are the bits at which the halves start. */
KERNEL(isa_select_halves, u32, u32, none, none,
       (a >> (u8)imm & 0xffff) | a >> (u8)(imm >> 8) << 16)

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

#define FLUSH_HALF(x)	((x) & 0x7c00 ? (x) : (x) & SIGN16)

KERNEL(isa_flush16, u16, u32, none, none, FLUSH_HALF(a))
PACKED_KERNEL(isa_flush_halves, u16, FLUSH_HALF(a))
KERNEL(isa_flush32, u32, u32, none, none, flush32(a))
KERNEL(isa_flush64, u64, u64, none, none, flush64(a))

/* OMOD. Adding zero turns -0 into +0, as the hardware does. */
KERNEL(isa_scale32, f32, f32, none, none, a * to_f32(imm) + 0.0f)
KERNEL(isa_scale64, f64, f64, none, none, a * to_f32(imm) + 0.0)

#define CLAMP_TO_UNIT(x) \
	((x) > 0 ? MIN(x, 1) : (isnan(x) && !(mode & MODE_DX10_CLAMP) ? (x) : 0))

KERNEL(isa_clamp32, f32, f32, none, none, CLAMP_TO_UNIT(a))
KERNEL(isa_clamp64, f64, f64, none, none, CLAMP_TO_UNIT(a))

/* As signed integers, the bits of halves from 0 to 1 are in order, and negative ones below. */
PACKED_KERNEL(isa_clamp_halves, i16,
	      (a & 0x7fff) <= 0x7c00 ? CLAMP(a, 0, 0x3c00) : mode & MODE_DX10_CLAMP ? 0 : a)

UOP(isa_widen_low)
{
	const u32x8 *from = vectors_of(w, u->a);
	u32x8 *to = vectors_of(w, u->d);

	for_all_vectors(i)
		to[i] = (u32x8)widen_pairs(from[i]).low;
	return next(w, u);
}

UOP(isa_widen_high)
{
	const u32x8 *from = vectors_of(w, u->a);
	u32x8 *to = vectors_of(w, u->d);

	for_all_vectors(i)
		to[i] = (u32x8)widen_pairs(from[i]).high;
	return next(w, u);
}

/* Rounds f32 to a half in bits 15:0 of a temporary. */
UOP(isa_narrow)
{
	const u32x8 *from = vectors_of(w, u->a);
	u32x8 *to = vectors_of(w, u->d);
	const u32 mode = w->mode;

	for_all_vectors(i)
		to[i] = (u32x8)_mm256_cvtepu16_epi32(narrow((__m256)from[i], mode));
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
