// SPDX-License-Identifier: MIT
/* Packed, mixed-precision and dot-product operations. */
#include "valu.h"

/* One half of a packed operation is the 16-bit operation whose opcode is in the detail. */
static struct insn part_of(const struct insn *in, bool upper)
{
	struct insn part = *in;

	part.op = isa_find_op(ENC_VALU, in->op->detail);
	part.dst.type = part.op->dst;
	part.dst.high = upper;
	for (int i = 0; i < 3; i++) {
		part.src[i].type = part.op->src[i];
		if (upper) {
			part.src[i].high = in->src[i].high_hi;
			part.src[i].neg = in->src[i].neg_hi;
		}
	}
	return part;
}

static void emit_move_result(struct builder *b, const struct insn *in, u16 result)
{
	struct uop *u = isa_emit_unary(b, isa_move, vgpr(b, &in->dst), result);

	if (in->dpp.kind)
		u->exec = R_DPP_EXEC;
}

static void emit_packed(struct builder *b, const struct insn *in)
{
	struct insn lower = part_of(in, false), upper = part_of(in, true);

	for_each_half(b) {
		u16 result = temp(b, 1);

		isa_emit_pass(b, &lower, result);
		isa_emit_pass(b, &upper, result);
		emit_move_result(b, in, result);
	}
}

#define PACKED(code, name, T, C, part) \
	OP(VOP3P, code, name, T, T, T, C, .emit = emit_packed, .detail = (part))

PACKED(0, pk_mad_i16, u32, u32, 595);
PACKED(1, pk_mul_lo_u16, u32, none, 773);
PACKED(2, pk_add_i16, u32, none, 781);
PACKED(3, pk_sub_i16, u32, none, 782);
PACKED(4, pk_lshlrev_b16, u32, none, 824);
PACKED(5, pk_lshrrev_b16, u32, none, 825);
PACKED(6, pk_ashrrev_i16, u32, none, 826);
PACKED(7, pk_max_i16, u32, none, 778);
PACKED(8, pk_min_i16, u32, none, 780);
PACKED(9, pk_mad_u16, u32, u32, 577);
PACKED(10, pk_add_u16, u32, none, 771);
PACKED(11, pk_sub_u16, u32, none, 772);
PACKED(12, pk_max_u16, u32, none, 777);
PACKED(13, pk_min_u16, u32, none, 779);
PACKED(14, pk_fma_f16, pkh, pkh, 584);
PACKED(15, pk_add_f16, pkh, none, VOP2(50));
PACKED(16, pk_mul_f16, pkh, none, VOP2(53));
PACKED(17, pk_min_f16, pkh, none, VOP2(58));
PACKED(18, pk_max_f16, pkh, none, VOP2(57));
OP(VALU, VOP2(60), pk_fmac_f16, pkh, pkh, pkh, pkh, .emit = emit_packed, .detail = 584,
   .flags = OP_ACCUMULATES);

/* An f32 FMA in which OP_SEL_HI makes a source a half, and NEG_HI means ABS. */
static void emit_mixed(struct builder *b, const struct insn *in)
{
	struct insn mixed = *in;

	mixed.op = isa_find_op(ENC_VALU, 531);
	mixed.dst.high = in->op->flags & OP_HIGH_HALF;
	for (int i = 0; i < 3; i++) {
		struct operand *source = &mixed.src[i];

		source->type = source->high_hi ? T_f16 : T_f32;
		source->high &= source->high_hi;
		source->abs = source->neg_hi;
	}
	isa_emit_valu(b, &mixed);
}

OP(VOP3P, 32, fma_mix_f32, f32, f32, f32, f32, .emit = emit_mixed);
OP(VOP3P, 33, fma_mixlo_f16, f16, f32, f32, f32, .emit = emit_mixed);
OP(VOP3P, 34, fma_mixhi_f16, f16, f32, f32, f32, .emit = emit_mixed, .flags = OP_HIGH_HALF);

/* imm has a byte for each source: the signs to flip and the halves to pick. */
enum { NEG_LOW = 1, NEG_HIGH = 2, LOW_FROM_HIGH = 4, HIGH_FROM_HIGH = 8 };

INLINE f64 element(u32 pair, u8 controls, bool upper, bool bfloat)
{
	u16 bits = pair >> (controls & (upper ? HIGH_FROM_HIGH : LOW_FROM_HIGH) ? 16 : 0);

	if (controls & (upper ? NEG_HIGH : NEG_LOW))
		bits ^= 0x8000;
	return bfloat ? to_f32((u32)bits << 16) : half_to_float(bits);
}

static f32 dot_floats(u32 a, u32 b, f32 c, u64 imm, bool bfloat)
{
	return (f32)(element(a, imm, false, bfloat) * element(b, imm >> 8, false, bfloat) +
		     element(a, imm, true, bfloat) * element(b, imm >> 8, true, bfloat) + c);
}

/* Here NEG says that a source's elements are signed. */
static i64 dot_integers(u32 a, u32 b, u64 imm, unsigned int bits)
{
	i64 sum = 0;

	for (unsigned int low = 0; low < 32; low += bits) {
		u32 x = field(a, low + bits - 1, low), y = field(b, low + bits - 1, low);

		sum += (i64)(imm & NEG_LOW ? sign_extend(x, bits) : (i32)x) *
		       (imm >> 8 & NEG_LOW ? sign_extend(y, bits) : (i32)y);
	}
	return sum;
}

/* The kernel applies the modifiers of the two packed sources itself. */
static void emit_dot(struct builder *b, const struct insn *in)
{
	unsigned int first = b->count;
	struct insn plain = *in;
	u64 controls = 0;

	for (int i = 0; i < 2; i++) {
		const struct operand *source = &in->src[i];

		controls |= (u64)(source->neg * NEG_LOW | source->neg_hi * NEG_HIGH |
				  source->high * LOW_FROM_HIGH |
				  source->high_hi * HIGH_FROM_HIGH) << 8 * i;
		plain.src[i].neg = false;
		plain.src[i].high = false;
	}
	plain.src[2].high = false;
	isa_emit_valu(b, &plain);
	for (struct uop *u = &b->uops[first]; u < &b->uops[b->count]; u++)
		if (u->run == in->op->run || u->run == in->op->saturate)
			u->imm = controls;
}

static KERNEL(v_dot2_f16, f32, u32, u32, f32, dot_floats(a, b, c, imm, false))
static KERNEL(v_dot2_bf16, f32, u32, u32, f32, dot_floats(a, b, c, imm, true))
OP(VOP3P, 19, dot2_f32_f16, f32, pkh, pkh, f32, .emit = emit_dot, .run = v_dot2_f16);
OP(VOP3P, 26, dot2_f32_bf16, f32, u32, u32, f32, .emit = emit_dot, .run = v_dot2_bf16);
VALU(VOP2(2), dot2acc_f32_f16, f32, pkh, pkh, f32,
     dot_floats(a, b, c, HIGH_FROM_HIGH << 8 | HIGH_FROM_HIGH, false), .flags = OP_ACCUMULATES);

#define DOT(code, name, T, bits, low, high)						\
	static KERNEL(v_##name, T, u32, u32, T, dot_integers(a, b, imm, bits) + c)	\
	static KERNEL(v_##name##_sat, T, u32, u32, T,					\
		      CLAMP(dot_integers(a, b, imm, bits) + c, low, high))		\
	OP(VOP3P, code, name, T, u32, u32, T, .emit = emit_dot, .run = v_##name,	\
	   .saturate = v_##name##_sat)

DOT(22, dot4_i32_iu8, i32, 8, INT32_MIN, INT32_MAX);
DOT(23, dot4_u32_u8, u32, 8, 0, UINT32_MAX);
DOT(24, dot8_i32_iu4, i32, 4, INT32_MIN, INT32_MAX);
DOT(25, dot8_u32_u4, u32, 4, 0, UINT32_MAX);
