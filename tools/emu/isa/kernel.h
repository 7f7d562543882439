/* SPDX-License-Identifier: MIT */
/*
 * Defines a vector operation by a C expression for one lane. Modifiers,
 * scalar sources and the second pass are added around it by valu.c.
 */
#ifndef ISA_KERNEL_H
#define ISA_KERNEL_H

#include <math.h>

#include "bits.h"
#include "decode.h"
#include "lanes.h"

/* The C type of each operand type that is not already one. */
typedef f32 f16;
typedef u16 h16;
typedef u32 mask;
typedef u32 none;

#define BIT_CAST(name, To, From)		\
	INLINE To name(From value)		\
	{					\
		To result;			\
						\
		memcpy(&result, &value, sizeof(result)); \
		return result;			\
	}

BIT_CAST(to_f32, f32, u32)
BIT_CAST(to_f64, f64, u64)
BIT_CAST(bits32, u32, f32)
BIT_CAST(bits64, u64, f64)

/* Lane @l of the register at @p. The upper word of a 64-bit value is in the next register. */
#define GET_none(p, l)	0
#define GET_mask(p, l)	flag
#define GET_u16(p, l)	((u16)(p)[l])
#define GET_i16(p, l)	((i16)(p)[l])
#define GET_h16		GET_u16
#define GET_u32(p, l)	((p)[l])
#define GET_i32(p, l)	((i32)(p)[l])
#define GET_f32(p, l)	to_f32((p)[l])
#define GET_f16		GET_f32
#define GET_u64(p, l)	((p)[l] | (u64)(p)[(l) + LANES] << 32)
#define GET_i64(p, l)	((i64)GET_u64(p, l))
#define GET_f64(p, l)	to_f64(GET_u64(p, l))

#define BITS_OF(value)	_Generic(value, f32 : bits32(value), f64 : bits64(value), default : (value))

/* A 16-bit result leaves the other half of its register as it was. */
INLINE void put_lane(u32 *to, const u32 *old, int lane, enum type type, u64 bits)
{
	if (type == T_mask)
		to[lane] = truth(bits);
	else if (is_16bit(type) && type != T_f16)
		to[lane] = (old[lane] & 0xffff0000) | (u16)bits;
	else
		to[lane] = bits;
	if (type >= T_u64)
		to[lane + LANES] = bits >> 32;
}

/* These copy the active lanes of R_RESULT to the destination and go on. */
uop_fn isa_merge32, isa_merge64;

/* Where to write all the lanes of a 32-bit result. commit_result() then applies EXEC. */
INLINE u16 result_register(const struct wave *w, const struct uop *u)
{
	return w->r[u->exec] == ALL_LANES ? u->d : R_RESULT;
}

INLINE UOP(commit_result)
{
	return w->r[u->exec] == ALL_LANES ? next(w, u) : isa_merge32(w, u);
}

/*
 * @result is computed from the sources a, b and c, the lane's bit of the input
 * mask, flag, and its number within the pass, lane. With @carries, @carry_out
 * gives the lane's bit of the output mask, and may also use the result, r.
 */
#define KERNEL_CARRY(fn, D, A, B, C, result, carries, carry_out)			\
	UOP(fn)										\
	{										\
		__attribute__((unused)) const u32 *pa = w->r + u->a, *pb = w->r + u->b;	\
		__attribute__((unused)) const u32 *pc = w->r + u->c;			\
		__attribute__((unused)) const u32 mode = w->mode, first = u->first_lane;\
		__attribute__((unused)) const u64 imm = u->imm;				\
		const u32 exec = w->r[u->exec], flags = w->r[u->mask_in];		\
		u32 truths[LANES] VECTOR, *old = w->r + u->d;				\
		u32 *to = exec == ALL_LANES ? old : w->r + R_RESULT;			\
											\
		for_all_lanes(lane) {							\
			__attribute__((unused)) u32 flag = (flags & lane_bit[lane]) != 0; \
			__attribute__((unused)) A a = GET_##A(pa, lane);		\
			__attribute__((unused)) B b = GET_##B(pb, lane);		\
			__attribute__((unused)) C c = GET_##C(pc, lane);		\
			D r = (result);							\
											\
			if (carries)							\
				truths[lane] = truth(carry_out);			\
			put_lane(T_##D == T_mask ? truths : to, old, lane, T_##D, BITS_OF(r)); \
		}									\
		if ((carries) || T_##D == T_mask)					\
			w->r[u->mask_out] = to_mask(truths) & exec;			\
		if (T_##D == T_mask || exec == ALL_LANES)				\
			return next(w, u);						\
		return T_##D >= T_u64 ? isa_merge64(w, u) : isa_merge32(w, u);		\
	}

#define KERNEL(fn, D, A, B, C, result)	KERNEL_CARRY(fn, D, A, B, C, result, false, false)

/* The same for each 16-bit half of a register. a, b and c have the type @T. */
#define PACKED_KERNEL(fn, T, result)							\
	UOP(fn)										\
	{										\
		const T *pa = (const T *)(w->r + u->a), *pb = (const T *)(w->r + u->b);	\
		const T *pc = (const T *)(w->r + u->c);					\
		__attribute__((unused)) const u32 mode = w->mode;			\
		T *to = (T *)(w->r + result_register(w, u));				\
											\
		for_all_halves(half) {							\
			__attribute__((unused)) T a = pa[half], b = pb[half], c = pc[half]; \
											\
			to[half] = (T)(result);						\
		}									\
		return commit_result(w, u);						\
	}

#define SIGN16		0x8000u
#define SIGN32		0x80000000u
#define SIGN64		0x8000000000000000ull

INLINE f32 half_to_float(u16 half)
{
	return _cvtsh_ss(half);
}

#endif
