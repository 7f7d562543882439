// SPDX-License-Identifier: MIT
/* Private memory: a wave's lanes share one area, interleaved a dword at a time. */
#include "bits.h"
#include "lanes.h"
#include "memory.h"

/* Accesses @part, which lies within one dword, at @address + @skip of each lane. */
static bool access_part(struct wave *w, const struct uop *part, const u32 *address, u32 skip,
			u32 lanes)
{
	u64 base = w->scratch_base + (u64)part->first_lane * 4;
	u32 low[LANES] VECTOR, high[LANES] VECTOR, wave_size = w->group->wave_size;

	for_all_lanes(lane) {
		u32 at = address[lane] + skip;

		low[lane] = (u32)base + (at & ~3u) * wave_size + lane * 4 + (at & 3);
		high[lane] = (u32)(base >> 32) + (low[lane] < (u32)base);
	}
	return isa_access_global(w, part, low, high, lanes);
}

/* An access that is not aligned goes byte by byte, through a buffer for each lane. */
static bool access_bytes(struct wave *w, const struct uop *u, const u32 *address, u32 lanes)
{
	u32 offset[LANES] VECTOR, *byte = w->r + R_RESULT;
	struct uop part = *u;
	u8 bytes[LANES][16];

	part.d = R_RESULT;
	part.b = R_RESULT;
	part.size = 1;
	part.move = u->access == ISA_READ ? isa_load_u8 : isa_store_b8;
	for_all_lanes(lane)
		offset[lane] = lane * sizeof(bytes[0]);

	if (u->access == ISA_WRITE)
		u->move(w, u, bytes[0], offset, lanes);
	for (u32 i = 0; i < u->size; i++) {
		for_each_lane(lane, u->access == ISA_WRITE ? lanes : 0)
			byte[lane] = bytes[lane][i];
		if (!access_part(w, &part, address, i, lanes))
			return false;
		for_each_lane(lane, lanes)
			bytes[lane][i] = byte[lane];
	}
	if (u->access == ISA_READ)
		u->move(w, u, bytes[0], offset, lanes);
	return true;
}

bool isa_access_scratch(struct wave *w, const struct uop *u, const u32 *address, u32 lanes)
{
	u32 limit = w->group->scratch_lane_bytes, size = u->size, unit = MIN(size, 4);
	u32 outside[LANES] VECTOR, unaligned[LANES] VECTOR, bad;
	struct uop part = *u;

	for_all_lanes(lane) {
		outside[lane] = truth((address[lane] >= limit) | (address[lane] + size > limit));
		unaligned[lane] = truth(address[lane] & (unit - 1));
	}
	bad = u->access == ISA_ATOMIC ? lanes : to_mask(outside) & lanes;
	if (bad) {
		isa_raise_access(w, ISA_FAULT_VIOLATION, u->pc,
				 u->access == ISA_ATOMIC ? "atomic in scratch" : "scratch overrun",
				 address[__builtin_ctz(bad)], u->access);
		return false;
	}
	if (to_mask(unaligned) & lanes)
		return access_bytes(w, u, address, lanes);

	part.size = unit;
	if (size > 4)
		part.move = u->access == ISA_READ ? isa_load_b32 : isa_store_b32;
	for (u32 done = 0; done < size; done += 4) {
		if (!access_part(w, &part, address, done, lanes))
			return false;
		part.d += LANES;
		part.b += LANES;
	}
	return true;
}

UOP(isa_scratch)
{
	const u32 *vaddr = w->r + u->a, base = w->r[u->c] + u->offset;
	u32 address[LANES] VECTOR;

	for_all_lanes(lane)
		address[lane] = vaddr[lane] + base;
	return isa_access_scratch(w, u, address, w->r[u->exec]) ? next(w, u) : NULL;
}
