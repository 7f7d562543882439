// SPDX-License-Identifier: MIT
/* Conversions. Those to an integer saturate, and turn a NaN into zero. */
#include "float_ops.h"
#include "valu.h"

INLINE f64 bounded(f64 x, f64 low, f64 high)
{
	return isnan(x) ? 0 : CLAMP(x, low, high);
}

INLINE i32 to_i32(f64 x)
{
	return (i32)bounded(x, INT32_MIN, INT32_MAX);
}

/* By way of i32, the only conversion that AVX2 has. */
INLINE u32 to_u32(f64 x)
{
	return (u32)(i32)(trunc(bounded(x, 0, UINT32_MAX)) - 0x1p31) ^ SIGN32;
}

/* CLAMP changes nothing in these. */
#define TO_INTEGER(code, name, D, A, B, result) \
	VALU(code, name, D, A, B, none, result, .saturate = v_##name)

TO_INTEGER(VOP1(3), cvt_i32_f64, i32, f64, none, to_i32(a));
TO_INTEGER(VOP1(21), cvt_u32_f64, u32, f64, none, to_u32(a));
TO_INTEGER(VOP1(8), cvt_i32_f32, i32, f32, none, to_i32(a));
TO_INTEGER(VOP1(7), cvt_u32_f32, u32, f32, none, to_u32(a));
TO_INTEGER(VOP1(12), cvt_nearest_i32_f32, i32, f32, none, to_i32(floor(a + 0.5)));
TO_INTEGER(VOP1(13), cvt_floor_i32_f32, i32, f32, none, to_i32(floorf(a)));
TO_INTEGER(VOP1(82), cvt_u16_f16, u16, f16, none, (i32)bounded(a, 0, UINT16_MAX));
TO_INTEGER(VOP1(83), cvt_i16_f16, i16, f16, none, (i32)bounded(a, INT16_MIN, INT16_MAX));

VALU(VOP1(4), cvt_f64_i32, f64, i32, none, none, a);
VALU(VOP1(22), cvt_f64_u32, f64, u32, none, none, fabs((f64)a));
VALU(VOP1(5), cvt_f32_i32, f32, i32, none, none, a);
VALU(VOP1(6), cvt_f32_u32, f32, u32, none, none, a);
VALU(VOP1(80), cvt_f16_u16, f16, u16, none, none, a);
VALU(VOP1(81), cvt_f16_i16, f16, i16, none, none, a);
VALU(VOP1(14), cvt_off_f32_i4, f32, u32, none, none, (f32)sign_extend(a, 4) / 16);
VALU(VOP1(17), cvt_f32_ubyte0, f32, u32, none, none, (i32)field(a, 7, 0));
VALU(VOP1(18), cvt_f32_ubyte1, f32, u32, none, none, (i32)field(a, 15, 8));
VALU(VOP1(19), cvt_f32_ubyte2, f32, u32, none, none, (i32)field(a, 23, 16));
VALU(VOP1(20), cvt_f32_ubyte3, f32, u32, none, none, (i32)field(a, 31, 24));

VALU(VOP1(15), cvt_f32_f64, f32, f64, none, none, a);
VALU(VOP1(16), cvt_f64_f32, f64, f32, none, none, a);

/* The operand types alone do the work. */
VALU_OP(VOP1(10), cvt_f16_f32, f16, f32, none, none, isa_move);
VALU_OP(VOP1(11), cvt_f32_f16, f32, f16, none, none, isa_move);

INLINE u32 pack(u16 low, u16 high)
{
	return low | (u32)high << 16;
}

INLINE u16 snorm(f32 x)
{
	return (i32)roundeven(bounded(x, -1, 1) * INT16_MAX);
}

INLINE u16 unorm(f32 x)
{
	return (i32)roundeven(bounded(x, 0, 1) * UINT16_MAX);
}

TO_INTEGER(VOP1(99), cvt_norm_i16_f16, u16, f16, none, snorm(a));
TO_INTEGER(VOP1(100), cvt_norm_u16_f16, u16, f16, none, unorm(a));
TO_INTEGER(801, cvt_pk_norm_i16_f32, u32, f32, f32, pack(snorm(a), snorm(b)));
TO_INTEGER(802, cvt_pk_norm_u16_f32, u32, f32, f32, pack(unorm(a), unorm(b)));
VALU_OP(786, cvt_pk_norm_i16_f16, u32, f16, f16, none, v_cvt_pk_norm_i16_f32);
VALU_OP(787, cvt_pk_norm_u16_f16, u32, f16, f16, none, v_cvt_pk_norm_u16_f32);
TO_INTEGER(774, cvt_pk_i16_f32, u32, f32, f32,
	   pack((i32)bounded(a, INT16_MIN, INT16_MAX), (i32)bounded(b, INT16_MIN, INT16_MAX)));
TO_INTEGER(775, cvt_pk_u16_f32, u32, f32, f32,
	   pack((i32)bounded(a, 0, UINT16_MAX), (i32)bounded(b, 0, UINT16_MAX)));
VALU(VOP2(47), cvt_pk_rtz_f16_f32, u32, f32, f32, none,
     pack(truncate_to_half(a), truncate_to_half(b)));
VALU(550, cvt_pk_u8_f32, u32, f32, u32, u32,
     (c & ~(0xffu << (b & 3) * 8)) | (u32)roundeven(bounded(a, 0, 255)) << (b & 3) * 8);
