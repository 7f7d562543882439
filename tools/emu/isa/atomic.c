// SPDX-License-Identifier: MIT
/* Read-modify-write operations, for LDS and for memory. */
#include "atomic.h"
#include "float_ops.h"

/* Flushes a denormal, unless @mode keeps those that go in @direction. */
static u64 flushed(u64 bits, bool wide, u32 mode, unsigned int direction)
{
	if (float_mode(mode, MODE_DENORM_SHIFT, !wide) & direction)
		return bits;
	return wide ? flush64(bits) : flush32(bits);
}

/* A signalling NaN wins whatever MODE says. */
static u64 extreme(u64 x, u64 y, bool wide, bool lowest)
{
	if (wide)
		return bits64((lowest ? min64 : max64)(to_f64(x), to_f64(y), MODE_IEEE));
	return bits32((lowest ? min32 : max32)(to_f32(x), to_f32(y), MODE_IEEE));
}

/* By chapter 13 of the ISA guide. */
static u64 combine_floats(const struct uop *u, u32 mode, u64 old, u64 data, u64 compare)
{
	bool wide = u->size == 8;
	u64 x = flushed(old, wide, mode, DENORMS_IN), y = flushed(data, wide, mode, DENORMS_IN);
	u64 z = flushed(compare, wide, mode, DENORMS_IN), chosen;

	if (u->atomic == ATOMIC_FADD)
		return flushed(bits32(to_f32(x) + to_f32(y)), false, mode, DENORMS_OUT);
	if (u->atomic == ATOMIC_FCMPSWAP)
		return (wide ? to_f64(x) == to_f64(z) : to_f32(x) == to_f32(z)) ? y : x;

	/* Flushing decides which of the two is stored, but does not change it. */
	chosen = extreme(x, y, wide, u->atomic == ATOMIC_FMIN);
	if (chosen == x)
		return old;
	return chosen == y ? data : chosen;
}

/*
 * Outside LDS, addition keeps denormals in every mode. The ISA guide says that it flushes them,
 * but LLVM relies on the opposite for this chip (memory-atomic-fadd-f32-denormal-support).
 */
INLINE u32 atomic_mode(const struct wave *w, const struct uop *u, const u8 *base)
{
	if (u->atomic == ATOMIC_FADD && base != w->group->lds)
		return (DENORMS_IN | DENORMS_OUT) << MODE_DENORM_SHIFT;
	return w->mode;
}

/* The top bit of @data says whether the rest of it replaces @old. */
INLINE u32 exchange_if_marked(u32 old, u32 data)
{
	return data & SIGN32 ? data & ~SIGN32 : old;
}

/* 32-bit values come zero-extended, and the result's upper half is then ignored. */
INLINE u64 combine(const struct uop *u, u32 mode, u64 old, u64 data, u64 compare)
{
	u64 sign = u->size == 8 ? SIGN64 : SIGN32;

	switch (u->atomic) {
	case ATOMIC_SWAP:
		return data;
	case ATOMIC_CMPSWAP:
		return old == compare ? data : old;
	case ATOMIC_ADD:
		return old + data;
	case ATOMIC_SUB:
		return old - data;
	case ATOMIC_RSUB:
		return data - old;
	case ATOMIC_CSUB:
		return old - MIN(old, data);
	case ATOMIC_SMIN:
		return MIN(old ^ sign, data ^ sign) ^ sign;
	case ATOMIC_UMIN:
		return MIN(old, data);
	case ATOMIC_SMAX:
		return MAX(old ^ sign, data ^ sign) ^ sign;
	case ATOMIC_UMAX:
		return MAX(old, data);
	case ATOMIC_AND:
		return old & data;
	case ATOMIC_OR:
		return old | data;
	case ATOMIC_XOR:
		return old ^ data;
	case ATOMIC_MSKOR:
		return (old & ~data) | compare;
	case ATOMIC_INC:
		return old >= data ? 0 : old + 1;
	case ATOMIC_DEC:
		return !old || old > data ? data : old - 1;
	case ATOMIC_WRAP:
		return old >= data ? old - data : old + compare;
	case ATOMIC_CONDXCHG:
		return exchange_if_marked(old, data) |
		       (u64)exchange_if_marked(old >> 32, data >> 32) << 32;
	default:
		return combine_floats(u, mode, old, data, compare);
	}
}

#define UPDATE(name, T, GET, type)							\
	INLINE void name(struct wave *w, const struct uop *u, u8 *base, const u32 *offset, \
			 u32 lanes, bool shared)					\
	{										\
		const u32 mode = atomic_mode(w, u, base);				\
											\
		for_each_lane(lane, lanes) {						\
			u64 data = GET(w->r + u->b, lane);				\
			u64 compare = GET(w->r + u->compare, lane);			\
			T *at = (T *)(base + offset[lane]);				\
			T old = __atomic_load_n(at, __ATOMIC_RELAXED), new;		\
											\
			do								\
				new = combine(u, mode, old, data, compare);		\
			while (shared && !__atomic_compare_exchange_n(at, &old, new, true, \
					__ATOMIC_SEQ_CST, __ATOMIC_RELAXED));		\
			if (!shared)							\
				__atomic_store_n(at, new, __ATOMIC_RELAXED);		\
			put_lane(w->r + u->d, NULL, lane, type, old);			\
		}									\
	}

UPDATE(update32, u32, GET_u32, T_u32)
UPDATE(update64, u64, GET_u64, T_u64)

void isa_update(struct wave *w, const struct uop *u, u8 *base, const u32 *offset, u32 lanes)
{
	if (u->size == 8)
		update64(w, u, base, offset, lanes, false);
	else
		update32(w, u, base, offset, lanes, false);
}

void isa_update_atomically(struct wave *w, const struct uop *u, u8 *base, const u32 *offset,
			   u32 lanes)
{
	if (u->size == 8)
		update64(w, u, base, offset, lanes, true);
	else
		update32(w, u, base, offset, lanes, true);
}
