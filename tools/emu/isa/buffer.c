// SPDX-License-Identifier: MIT
/* MUBUF: accesses through a buffer descriptor, raw or converted from its format. */
#include "format.h"
#include "memory.h"
#include "valu.h"

enum { OFFEN = 1, IDXEN = 2 };

struct descriptor {
	u64 base;
	u32 stride, records;
	u32 swizzle_bytes;	/* 0 for a linear buffer */
	u32 index_stride;
	u32 selects, format;
	u32 range_check;
	bool add_lane;
};

static struct descriptor read_descriptor(const struct wave *w, const struct uop *u)
{
	const u32 *word = w->r + u->c;
	u32 swizzle = field(word[1], 31, 30);

	return (struct descriptor){
		.base = (i64)(read_pair(w, u->c) << 16) >> 16,
		.stride = field(word[1], 29, 16),
		.records = word[2],
		.swizzle_bytes = swizzle ? 2u << swizzle : 0,
		.index_stride = 8u << field(word[3], 22, 21),
		.selects = field(word[3], 11, 0),
		.format = field(word[3], 17, 12),
		.range_check = field(word[3], 29, 28),
		.add_lane = field(word[3], 23, 23),
	};
}

/* By OOB_SELECT. @end is the offset just past the access. */
static bool in_range(const struct descriptor *buffer, u32 index, u64 end, u32 soffset)
{
	bool structured = index < buffer->records && end <= buffer->stride;

	switch (buffer->range_check) {
	case 0:
		return structured;
	case 1:
		return index < buffer->records;
	case 2:
		return buffer->records;
	default:
		return buffer->swizzle_bytes && buffer->stride ? structured :
								 end + soffset <= buffer->records;
	}
}

static u64 place(const struct descriptor *buffer, u64 index, u64 offset)
{
	u64 unit = buffer->swizzle_bytes, group = buffer->index_stride;

	if (!unit)
		return index * buffer->stride + offset;
	return (index / group * buffer->stride + offset / unit * unit) * group +
	       index % group * unit + offset % unit;
}

/* @vaddr is a copy of the address registers, which a load may overwrite. */
static bool access_buffer(struct wave *w, const struct uop *u, const struct descriptor *buffer,
			  const u32 *vaddr, u32 *inside)
{
	const u32 *offsets = u->buffer_flags & IDXEN ? vaddr + LANES : vaddr;
	u32 low[LANES] VECTOR = { 0 }, high[LANES] VECTOR = { 0 }, soffset = w->r[u->soffset];

	*inside = 0;
	for_each_lane(lane, w->r[u->exec]) {
		u32 index = (u->buffer_flags & IDXEN ? vaddr[lane] : 0) +
			    (buffer->add_lane ? u->first_lane + lane : 0);
		u32 offset = (u->buffer_flags & OFFEN ? offsets[lane] : 0) + u->offset;
		u64 va = buffer->base + soffset + place(buffer, index, offset);

		low[lane] = va;
		high[lane] = va >> 32;
		if (in_range(buffer, index, (u64)offset + u->size, soffset))
			*inside |= 1u << lane;
	}
	isa_access_nothing(w, u, w->r[u->exec] & ~*inside);
	return isa_access_global(w, u, low, high, *inside);
}

static void copy_address(u32 *vaddr, const struct wave *w, const struct uop *u)
{
	memcpy(vaddr, w->r + u->a, sizeof(u32) * LANES * __builtin_popcount(u->buffer_flags));
}

/* Each dword of a load or store is checked against the range by itself. */
static UOP(raw)
{
	struct descriptor buffer = read_descriptor(w, u);
	u32 vaddr[2 * LANES], inside;
	struct uop part = *u;

	copy_address(vaddr, w, u);
	if (u->size > 4 && u->access != ISA_ATOMIC) {
		part.size = 4;
		part.move = u->access == ISA_READ ? isa_load_b32 : isa_store_b32;
	}
	for (u32 done = 0; done < u->size; done += part.size) {
		if (!access_buffer(w, &part, &buffer, vaddr, &inside))
			return NULL;
		part.offset += 4;
		part.d += LANES;
		part.b += LANES;
	}
	return next(w, u);
}

static move_fn *element_mover(unsigned int bytes, bool load)
{
	static move_fn *const movers[][2] = {
		[1] = { isa_store_b8, isa_load_u8 }, [2] = { isa_store_b16, isa_load_u16 },
		[4] = { isa_store_b32, isa_load_b32 }, [8] = { isa_store_b64, isa_load_b64 },
		[12] = { isa_store_b96, isa_load_b96 }, [16] = { isa_store_b128, isa_load_b128 },
	};

	return movers[bytes][load];
}

/* Elements pass through the last four temporaries. size counts the bytes in registers. */
static UOP(formatted)
{
	struct descriptor buffer = read_descriptor(w, u);
	const struct format *format = isa_find_format(buffer.format);
	u32 vaddr[2 * LANES], inside, channels = u->size / 4;
	struct uop part = *u;

	if (!format)
		return isa_raise(w, ISA_FAULT_UNKNOWN, u->pc, "unknown buffer format %u",
				 buffer.format);
	copy_address(vaddr, w, u);
	part.d = R_TEMP + (MAX_TEMPS - 4) * LANES;
	part.b = part.d;
	part.size = isa_format_bytes(format);
	part.move = element_mover(part.size, u->access == ISA_READ);

	for_each_lane(lane, u->access == ISA_WRITE ? w->r[u->exec] : 0)
		isa_format_pack(format, w->r + part.b + lane, w->r + u->b + lane, channels);
	if (!access_buffer(w, &part, &buffer, vaddr, &inside))
		return NULL;
	for_each_lane(lane, u->access == ISA_READ ? w->r[u->exec] : 0)
		isa_format_unpack(format, w->r + u->d + lane, w->r + part.d + lane, channels,
				  buffer.selects);
	return next(w, u);
}

void isa_emit_buffer(struct builder *b, const struct insn *in)
{
	for_each_half(b) {
		struct uop *u = isa_emit(b, isa_splat32);
		u16 soffset = temp(b, 1);

		u->d = soffset;
		u->a = isa_scalar_source(in, &in->src[3], &u->imm);
		u = isa_emit_access(b, in, in->op->encoding == ENC_MUBUF ? formatted : raw);
		u->c = in->src[2].code;
		u->soffset = soffset;
		u->buffer_flags = in->offen * OFFEN | in->idxen * IDXEN;
	}
}

#define FORMATTED(code, name, T)							\
	OP(MUBUF, code, load_format_##name, T, none, none, none, .emit = isa_emit_buffer, \
	   .detail = 4 * ((code) + 1));							\
	OP(MUBUF, (code) + 4, store_format_##name, none, none, T, none,			\
	   .emit = isa_emit_buffer, .detail = 4 * ((code) + 1))

FORMATTED(0, x, u32);
FORMATTED(1, xy, u64);
FORMATTED(2, xyz, b96);
FORMATTED(3, xyzw, b128);
