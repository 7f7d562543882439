// SPDX-License-Identifier: MIT
/* Read-modify-write operations, for LDS and for memory. */
#include "atomic.h"
#include "kernel.h"

static u64 combine_floats(const struct uop *u, u64 old, u64 data, u64 compare)
{
	bool wide = u->size == 8;
	f64 x = wide ? to_f64(old) : to_f32(old), y = wide ? to_f64(data) : to_f32(data);

	switch (u->atomic) {
	case ATOMIC_FCMPSWAP:
		return x == (wide ? to_f64(compare) : to_f32(compare)) ? data : old;
	case ATOMIC_FMIN:
		return y < x || isnan(x) || (x == y && signbit(y)) ? data : old;
	case ATOMIC_FMAX:
		return y > x || isnan(x) || (x == y && signbit(x)) ? data : old;
	default:
		return bits32(to_f32(old) + to_f32(data));
	}
}

/* 32-bit values come zero-extended, and the result's upper half is then ignored. */
INLINE u64 combine(const struct uop *u, u64 old, u64 data, u64 compare)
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
	default:
		return combine_floats(u, old, data, compare);
	}
}

#define UPDATE(name, T, GET, type)							\
	INLINE void name(struct wave *w, const struct uop *u, u8 *base, const u32 *offset, \
			 u32 lanes, bool shared)					\
	{										\
		for_each_lane(lane, lanes) {						\
			u64 data = GET(w->r + u->b, lane);				\
			u64 compare = GET(w->r + u->compare, lane);			\
			T *at = (T *)(base + offset[lane]);				\
			T old = __atomic_load_n(at, __ATOMIC_RELAXED), new;		\
											\
			do								\
				new = combine(u, old, data, compare);			\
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
