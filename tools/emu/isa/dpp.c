// SPDX-License-Identifier: MIT
#include "dpp.h"
#include "permute.h"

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
