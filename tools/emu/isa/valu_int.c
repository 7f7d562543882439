// SPDX-License-Identifier: MIT
/* Vector arithmetic on integers. */
#include "control.h"
#include "valu.h"

#define U24(x)		((x) & 0xffffff)
#define I24(x)		sign_extend(x, 24)

INLINE u32 saturate_u32(u64 x)
{
	return MIN(x, UINT32_MAX);
}

INLINE i32 saturate_i32(i64 x)
{
	return CLAMP(x, INT32_MIN, INT32_MAX);
}

VALU_SAT(VOP2(37), add_nc_u32, u32, u32, u32, none, a + b, a + MIN(b, ~a));
VALU_SAT(VOP2(38), sub_nc_u32, u32, u32, u32, none, a - b, a - MIN(a, b));
VALU_SAT(VOP2(39), subrev_nc_u32, u32, u32, u32, none, b - a, b - MIN(a, b));
VALU_SAT(806, add_nc_i32, u32, i32, i32, none, (u32)a + b, saturate_i32((i64)a + b));
VALU_SAT(805, sub_nc_i32, u32, i32, i32, none, (u32)a - b, saturate_i32((i64)a - b));
VALU(597, add3_u32, u32, u32, u32, u32, a + b + c);
VALU(581, xad_u32, u32, u32, u32, u32, (a ^ b) + c);
VALU(582, lshl_add_u32, u32, u32, u32, u32, (a << (b & 31)) + c);
VALU(583, add_lshl_u32, u32, u32, u32, u32, (a + b) << (c & 31));

/* With CLAMP, a result that carries becomes @limit. */
#define CARRY(code, name, D, A, C, result, carry, limit)				\
	static KERNEL_CARRY(v_##name, D, A, A, C, result, true, carry)			\
	static KERNEL_CARRY(v_##name##_sat, D, A, A, C, (carry) ? (limit) : (result),	\
			    true, carry)						\
	VALU_OP(code, name, D, A, A, C, v_##name, .saturate = v_##name##_sat,		\
		.flags = OP_CARRY_OUT)

CARRY(768, add_co_u32, u32, u32, none, a + b, b > ~a, ~0u);
CARRY(769, sub_co_u32, u32, u32, none, a - b, b > a, 0);
CARRY(770, subrev_co_u32, u32, u32, none, b - a, a > b, 0);
CARRY(VOP2(32), add_co_ci_u32, u32, u32, mask, a + b + c, (b > ~a) | (c & (b == ~a)), ~0u);
CARRY(VOP2(33), sub_co_ci_u32, u32, u32, mask, a - b - c, (b > a) | (c & (a == b)), 0);
CARRY(VOP2(34), subrev_co_ci_u32, u32, u32, mask, b - a - c, (a > b) | (c & (a == b)), 0);
CARRY(766, mad_u64_u32, u64, u32, u64, (u64)a * b + c, (u64)a * b > ~c, UINT64_MAX);

/* The mask gets bit 64 of the 65-bit sum, which is its sign. */
#define WIDE_MAD	((__int128)((i64)a * b) + c)

static KERNEL_CARRY(v_mad_i64_i32, i64, i32, i32, i64, WIDE_MAD, true, WIDE_MAD < 0)
static KERNEL_CARRY(v_mad_i64_i32_sat, i64, i32, i32, i64, CLAMP(WIDE_MAD, INT64_MIN, INT64_MAX),
		    true, r < 0)
VALU_OP(767, mad_i64_i32, i64, i32, i32, i64, v_mad_i64_i32, .saturate = v_mad_i64_i32_sat,
	.flags = OP_CARRY_OUT);

VALU(812, mul_lo_u32, u32, u32, u32, none, a * b);
VALU(813, mul_hi_u32, u32, u32, u32, none, (u64)a * b >> 32);
VALU(814, mul_hi_i32, u32, i32, i32, none, (i64)a * b >> 32);
VALU_SAT(VOP2(9), mul_i32_i24, u32, u32, u32, none, (u32)I24(a) * I24(b),
	 saturate_i32((i64)I24(a) * I24(b)));
VALU(VOP2(10), mul_hi_i32_i24, u32, u32, u32, none, (i64)I24(a) * I24(b) >> 32);
VALU_SAT(VOP2(11), mul_u32_u24, u32, u32, u32, none, U24(a) * U24(b),
	 saturate_u32((u64)U24(a) * U24(b)));
VALU(VOP2(12), mul_hi_u32_u24, u32, u32, u32, none, (u64)U24(a) * U24(b) >> 32);
VALU_SAT(522, mad_i32_i24, u32, u32, u32, i32, (u32)I24(a) * I24(b) + c,
	 saturate_i32((i64)I24(a) * I24(b) + c));
VALU_SAT(523, mad_u32_u24, u32, u32, u32, u32, U24(a) * U24(b) + c,
	 saturate_u32((u64)U24(a) * U24(b) + c));
VALU_SAT(601, mad_u32_u16, u32, u16, u16, u32, (u32)a * b + c, saturate_u32((u64)a * b + c));
VALU_SAT(602, mad_i32_i16, u32, i16, i16, i32, (u32)(a * b) + c, saturate_i32((i64)a * b + c));

#define ORDER(T, min, max, min3, max3, med3)						\
	VALU(min, min_##T, T, T, T, none, MIN(a, b));					\
	VALU(max, max_##T, T, T, T, none, MAX(a, b));					\
	VALU(min3, min3_##T, T, T, T, T, MIN(MIN(a, b), c));				\
	VALU(max3, max3_##T, T, T, T, T, MAX(MAX(a, b), c));				\
	VALU(med3, med3_##T, T, T, T, T, MAX(MIN(a, b), MIN(MAX(a, b), c)))

ORDER(i32, VOP2(17), VOP2(18), 538, 541, 544);
ORDER(u32, VOP2(19), VOP2(20), 539, 542, 545);
ORDER(i16, 780, 778, 586, 589, 592);
ORDER(u16, 779, 777, 587, 590, 593);
VALU(610, maxmin_u32, u32, u32, u32, u32, MIN(MAX(a, b), c));
VALU(611, minmax_u32, u32, u32, u32, u32, MAX(MIN(a, b), c));
VALU(612, maxmin_i32, i32, i32, i32, i32, MIN(MAX(a, b), c));
VALU(613, minmax_i32, i32, i32, i32, i32, MAX(MIN(a, b), c));

#define SAT_U16(x)	CLAMP(x, 0, UINT16_MAX)
#define SAT_I16(x)	CLAMP(x, INT16_MIN, INT16_MAX)

VALU_SAT(771, add_nc_u16, u16, u16, u16, none, a + b, SAT_U16(a + b));
VALU_SAT(772, sub_nc_u16, u16, u16, u16, none, a - b, SAT_U16(a - b));
VALU_SAT(781, add_nc_i16, u16, i16, i16, none, a + b, SAT_I16(a + b));
VALU_SAT(782, sub_nc_i16, u16, i16, i16, none, a - b, SAT_I16(a - b));
VALU(773, mul_lo_u16, u16, u16, u16, none, (u32)a * b);
VALU_SAT(577, mad_u16, u16, u16, u16, u16, (u32)a * b + c, MIN((u32)a * b + c, UINT16_MAX));
VALU_SAT(595, mad_i16, u16, i16, i16, i16, a * b + c, SAT_I16(a * b + c));
VALU(803, cvt_pk_u16_u32, u32, u32, u32, none, MIN(a, UINT16_MAX) | MIN(b, UINT16_MAX) << 16);
VALU(804, cvt_pk_i16_i32, u32, i32, i32, none, (u16)SAT_I16(a) | (u32)SAT_I16(b) << 16);
VALU(VOP1(98), sat_pk_u8_i16, u16, i32, none, none,
     CLAMP((i16)a, 0, 255) | CLAMP(a >> 16, 0, 255) << 8);

/* The sum of absolute differences of the @bits-wide parts. With @masked, b's zeros are left out. */
INLINE u32 differences(u32 a, u32 b, unsigned int bits, bool masked)
{
	u32 sum = 0;

	for (unsigned int low = 0; low < 32; low += bits) {
		u32 x = field(a, low + bits - 1, low), y = field(b, low + bits - 1, low);

		sum += masked && !y ? 0 : MAX(x, y) - MIN(x, y);
	}
	return sum;
}

#define SAD(code, name, sum) \
	VALU_SAT(code, name, u32, u32, u32, u32, (sum) + c, saturate_u32((u64)(sum) + c))

SAD(546, sad_u8, differences(a, b, 8, false));
SAD(547, sad_hi_u8, differences(a, b, 8, false) << 16);
SAD(548, sad_u16, differences(a, b, 16, false));
SAD(549, sad_u32, differences(a, b, 32, false));
SAD(569, msad_u8, differences(a, b, 8, true));

/* Compares @b with the dword at each of the first four bytes of @a, and adds to 16-bit @sums. */
INLINE u64 quad_differences(u64 a, u32 b, u64 sums, bool masked, bool saturate)
{
	u64 result = 0;

	for (unsigned int i = 0; i < 4; i++) {
		u32 sum = differences(a >> 8 * i, b, 8, masked) + (u16)(sums >> 16 * i);

		result |= (u64)(saturate ? MIN(sum, UINT16_MAX) : (u16)sum) << 16 * i;
	}
	return result;
}

#define QUAD_SAD(code, name, masked)							\
	VALU_SAT(code, name, u64, u64, u32, u64, quad_differences(a, b, c, masked, false), \
		 quad_differences(a, b, c, masked, true))

QUAD_SAD(570, qsad_pk_u16_u8, false);
QUAD_SAD(571, mqsad_pk_u16_u8, true);

/* The same with four 32-bit sums. A kernel makes one of them, and imm says which. */
#define ONE_OF_QUAD	((u64)differences(a >> 8 * imm, b, 8, true) + c)

static KERNEL(one_of_quad, u32, u64, u32, u32, ONE_OF_QUAD)
static KERNEL(one_of_quad_sat, u32, u64, u32, u32, saturate_u32(ONE_OF_QUAD))

static void emit_wide_quad(struct builder *b, const struct insn *in)
{
	struct insn part = *in;

	if (in->dpp.kind || in->src[2].code < SRC_VGPR) {
		isa_emit_illegal(b, in);
		return;
	}
	part.dst.type = T_u32;
	part.src[2].type = T_u32;
	for_each_half(b) {
		u16 sums = temp(b, 4);
		unsigned int held = b->temps;

		for (int i = 0; i < 4; i++) {
			part.imm = i;
			part.src[2].code = in->src[2].code + i;
			isa_emit_pass(b, &part, sums + i * LANES);
			b->temps = held;
		}
		isa_emit_copy(b, vgpr(b, &in->dst), sums, 4);
	}
}

OP(VALU, 573, mqsad_u32_u8, b128, u64, u32, b128, .emit = emit_wide_quad, .run = one_of_quad,
   .saturate = one_of_quad_sat);

/* The mean of each pair of bytes, rounded up where c's byte is odd. */
VALU(533, lerp_u8, u32, u32, u32, u32,
     (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & c & 0x01010101));
