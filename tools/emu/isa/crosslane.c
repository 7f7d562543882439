// SPDX-License-Identifier: MIT
/* Moves between lanes and between registers that are chosen at run time. */
#include "valu.h"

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

/* imm2 has the lanes whose source is in range, and above them those that may be written. */
static UOP(dpp_permute)
{
	u32 exec = w->r[u->exec], in_range = u->imm2, *to = w->r + u->d;
	u32 index[LANES] VECTOR, valid;

	row_indices(index, u->imm, 0);
	valid = read_lanes(to, w->r + u->a, index, u->c & FETCH_INACTIVE ? ALL_LANES : exec);
	merge_lanes(to, w->r + R_ZERO, ~in_range);
	if (!(u->c & BOUND_CTRL))
		exec &= valid & in_range;
	w->r[R_DPP_EXEC] = exec & u->imm2 >> 32;
	return next(w, u);
}

#define DPP_RESERVED	INT32_MIN

/* The lane of its row that @lane reads. It may lie outside the row. */
static int dpp_source(const struct dpp *dpp, int lane)
{
	int control = (int)dpp->control, n = control & 15;

	if (dpp->kind == DPP_8)
		return (lane & 8) | (control >> (lane & 7) * 3 & 7);
	switch (control) {
	case 0x000 ... 0x0ff:	/* quad_perm */
		return (lane & ~3) | (control >> (lane & 3) * 2 & 3);
	case 0x101 ... 0x10f:	/* row_shl */
		return lane + n;
	case 0x111 ... 0x11f:	/* row_shr */
		return lane - n;
	case 0x121 ... 0x12f:	/* row_ror */
		return (lane - n) & 15;
	case 0x140:		/* row_mirror */
		return lane ^ 15;
	case 0x141:		/* row_half_mirror */
		return lane ^ 7;
	case 0x150 ... 0x15f:	/* row_share */
		return n;
	case 0x160 ... 0x16f:	/* row_xmask */
		return lane ^ n;
	default:
		return DPP_RESERVED;
	}
}

u16 isa_emit_dpp(struct builder *b, const struct dpp *dpp, u16 source)
{
	struct uop *u;

	if (dpp_source(dpp, 0) == DPP_RESERVED)
		isa_emit_fault(b, ISA_FAULT_ILLEGAL, "illegal DPP control in instruction");
	u = isa_emit_unary(b, dpp_permute, temp(b, 1), source);
	u->c = dpp->fetch_inactive * FETCH_INACTIVE | dpp->bound_ctrl * BOUND_CTRL;
	for (int lane = 0; lane < LANES; lane++) {
		int from = dpp_source(dpp, lane % ROW), row = (u->first_lane + lane) / ROW;

		if (from >= 0 && from < ROW) {
			u->imm |= (u64)from << lane % ROW * 4;
			u->imm2 |= 1ull << lane;
		}
		if (dpp->row_mask >> row & dpp->bank_mask >> (lane / 4 % 4) & 1)
			u->imm2 |= 1ull << (32 + lane);
	}
	return u->d;
}

/* b and c hold the selects, spread over all lanes. imm has the flags, imm2 the other row. */
static UOP(permute_rows)
{
	u32 exec = w->r[u->exec], index[LANES] VECTOR, value[LANES] VECTOR, valid;

	row_indices(index, w->r[u->b] | (u64)w->r[u->c] << 32, u->imm2);
	valid = read_lanes(value, w->r + u->a, index, u->imm & FETCH_INACTIVE ? ALL_LANES : exec);
	merge_lanes(w->r + u->d, value, u->imm & BOUND_CTRL ? exec : exec & valid);
	return next(w, u);
}

static void emit_permute_rows(struct builder *b, const struct insn *in)
{
	for_each_half(b) {
		u16 source = isa_vector_source(b, in, 0);
		u16 low = isa_vector_source(b, in, 1), high = isa_vector_source(b, in, 2);
		struct uop *u = isa_emit_unary(b, permute_rows, vgpr(b, &in->dst), source);

		u->b = low;
		u->c = high;
		u->imm = in->op_sel;
		u->imm2 = in->op->detail;
	}
}

OP(VALU, 603, permlane16_b32, u32, u32, u32, u32, .emit = emit_permute_rows);
OP(VALU, 604, permlanex16_b32, u32, u32, u32, u32, .emit = emit_permute_rows, .detail = ROW);

/* Whether source @index is a VGPR or not, as the instruction needs. If not, it is illegal. */
static bool expect_source(struct builder *b, const struct insn *in, int index, bool vector)
{
	if ((in->src[index].code >= SRC_VGPR) == vector && !in->dpp.kind)
		return true;
	isa_emit_illegal(b, in);
	return false;
}

static void emit_swap_halves(struct builder *b, const struct insn *in)
{
	u16 held = temp(b, 1), source, dst;

	if (!expect_source(b, in, 0, true) || !is_wave64(b))
		return;
	source = vgpr(b, &in->src[0]);
	dst = vgpr(b, &in->dst);
	isa_emit_unary(b, isa_move, held, source)->exec = R_ALL;
	isa_emit_unary(b, isa_move, dst, source + R_HALF_STRIDE);
	isa_emit_unary(b, isa_move, dst + R_HALF_STRIDE, held)->exec = R_EXEC + 1;
}

static void emit_swap(struct builder *b, const struct insn *in)
{
	if (!expect_source(b, in, 0, true))
		return;
	for_each_half(b) {
		u16 held = temp(b, 1), x = vgpr(b, &in->dst), y = vgpr(b, &in->src[0]);

		isa_emit_unary(b, isa_move, held, x);
		isa_emit_unary(b, isa_move, x, y);
		isa_emit_unary(b, isa_move, y, held);
	}
}

OP(VALU, VOP1(103), permlane64_b32, u32, u32, none, none, .emit = emit_swap_halves);
OP(VALU, VOP1(101), swap_b32, u32, u32, none, none, .emit = emit_swap);

static u32 *lane_of(struct wave *w, u16 reg, u32 lane)
{
	lane &= w->group->wave_size - 1;
	return &w->r[reg + lane / LANES * R_HALF_STRIDE + lane % LANES];
}

static UOP(read_first_lane)
{
	u64 exec = w->group->wave_size == 64 ? read_pair(w, R_EXEC) : w->r[R_EXEC];

	w->r[u->d] = *lane_of(w, u->a, exec ? __builtin_ctzll(exec) : 0);
	return next(w, u);
}

static UOP(read_lane)
{
	w->r[u->d] = *lane_of(w, u->a, w->r[u->b] | u->imm2);
	return next(w, u);
}

static UOP(write_lane)
{
	*lane_of(w, u->d, w->r[u->b] | u->imm2) = w->r[u->a] | u->imm;
	return next(w, u);
}

static void emit_lane_access(struct builder *b, const struct insn *in)
{
	bool reads = in->op->flags & OP_SCALAR_DST;
	struct uop *u;

	if (!expect_source(b, in, 0, reads) || (in->src[1].type && !expect_source(b, in, 1, false)))
		return;
	u = isa_emit_scalar(b, in, in->op->run);
	if (reads)
		u->a = vgpr(b, &in->src[0]);
	else
		u->d = vgpr(b, &in->dst);
}

OP(VALU, VOP1(2), readfirstlane_b32, u32, u32, none, none, .emit = emit_lane_access,
   .run = read_first_lane, .flags = OP_SCALAR_DST);
OP(VALU, 864, readlane_b32, u32, u32, u32, none, .emit = emit_lane_access, .run = read_lane,
   .flags = OP_SCALAR_DST);
OP(VALU, 865, writelane_b32, u32, u32, u32, none, .emit = emit_lane_access, .run = write_lane);

enum { RELATIVE_SRC = 1, RELATIVE_DST = 2, RELATIVE_SPLIT = 4 };

/* b is v0. Out of range, a source is v0 and a destination is not written. */
static UOP(move_relative)
{
	u64 m0 = w->r[R_M0], end = u->b + w->group->vgprs * LANES, from = u->a, to = u->d;

	if (u->c & RELATIVE_SRC)
		from += (u->c & RELATIVE_SPLIT ? field(m0, 9, 0) : m0) * LANES;
	if (u->c & RELATIVE_DST)
		to += (u->c & RELATIVE_SPLIT ? field(m0, 25, 16) : m0) * LANES;
	if (to < end)
		merge_lanes(w->r + to, w->r + (from < end ? from : u->b), w->r[u->exec]);
	return next(w, u);
}

static void emit_relative(struct builder *b, const struct insn *in)
{
	if (in->dpp.kind) {
		isa_emit_fault(b, ISA_FAULT_UNKNOWN, "unknown use of DPP in instruction");
		return;
	}
	if (in->op->detail & RELATIVE_SRC && !expect_source(b, in, 0, true))
		return;
	for_each_half(b) {
		u16 source = isa_vector_source(b, in, 0);
		struct uop *u = isa_emit_unary(b, move_relative, vgpr(b, &in->dst), source);

		u->b = R_VGPR + b->half * R_HALF_STRIDE;
		u->c = in->op->detail;
	}
}

#define RELATIVE(code, name, which) \
	OP(VALU, VOP1(code), name, u32, u32, none, none, .emit = emit_relative, .detail = (which))

RELATIVE(66, movreld_b32, RELATIVE_DST);
RELATIVE(67, movrels_b32, RELATIVE_SRC);
RELATIVE(68, movrelsd_b32, RELATIVE_SRC | RELATIVE_DST);
RELATIVE(72, movrelsd_2_b32, RELATIVE_SRC | RELATIVE_DST | RELATIVE_SPLIT);

/* The DS permutations use no LDS, and stay within each half of a wave64. */
INLINE struct uop *pull(struct wave *w, struct uop *u, u16 source, const u32 *index)
{
	u32 exec = w->r[u->exec];

	read_lanes(w->r + (exec == ALL_LANES ? u->d : R_RESULT), w->r + source, index, exec);
	return exec == ALL_LANES ? next(w, u) : isa_merge32(w, u);
}

static UOP(backward_permute)
{
	const u32 *address = w->r + u->a, offset = u->imm;
	u32 index[LANES] VECTOR;

	for_all_lanes(lane)
		index[lane] = (address[lane] + offset) / 4;
	return pull(w, u, u->b, index);
}

static UOP(forward_permute)
{
	u32 *result = w->r + R_RESULT;

	memset(result, 0, LANES * sizeof(u32));
	for_each_lane(lane, w->r[u->exec])
		result[(w->r[u->a + lane] + u->imm) / 4 % LANES] = w->r[u->b + lane];
	return isa_merge32(w, u);
}

static UOP(swizzle)
{
	u32 pattern = u->imm, keep = pattern & 31, amount = field(pattern, 9, 5);
	u32 index[LANES] VECTOR;

	if (pattern < 0x8000) {		/* AND, OR and XOR masks */
		for_all_lanes(lane)
			index[lane] = ((lane & keep) | amount) ^ pattern >> 10;
	} else if (pattern < 0xc000) {	/* within each quad */
		for_all_lanes(lane)
			index[lane] = (lane & ~3) | (pattern >> (lane & 3) * 2 & 3);
	} else if (pattern < 0xe000) {	/* rotation */
		amount = pattern & 0x400 ? -amount : amount;
		for_all_lanes(lane)
			index[lane] = (lane & keep) | ((lane + amount) & ~keep);
	} else {			/* bit reversal, for an FFT */
		for (u32 lane = 0; lane < LANES; lane++)
			index[lane] = reverse32(lane) >> 27 >> __builtin_popcount(keep) |
				      (lane & keep);
	}
	return pull(w, u, u->a, index);
}

static void emit_ds_permute(struct builder *b, const struct insn *in)
{
	for_each_half(b) {
		struct uop *u = isa_emit_unary(b, in->op->run, vgpr(b, &in->dst),
					       vgpr(b, &in->src[0]));

		u->b = vgpr(b, &in->src[1]);
		u->imm = in->imm;
	}
}

OP(DS, 53, swizzle_b32, u32, u32, none, none, .emit = emit_ds_permute, .run = swizzle);
OP(DS, 178, permute_b32, u32, u32, u32, none, .emit = emit_ds_permute, .run = forward_permute);
OP(DS, 179, bpermute_b32, u32, u32, u32, none, .emit = emit_ds_permute, .run = backward_permute);
