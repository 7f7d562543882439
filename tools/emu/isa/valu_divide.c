// SPDX-License-Identifier: MIT
/*
 * The steps around the Newton iteration by which compilers divide: div_scale
 * moves the operands away from overflow and denormals, div_fmas undoes that in
 * the last rounding, and div_fixup deals with zeros, infinities and NaNs.
 */
#include <float.h>

#include "valu.h"

struct format {
	int huge_gap;		/* of exponents, from which the quotient nears overflow */
	int tiny_exponent;	/* biased; up to it, the remainder would lose bits */
	f64 scale;
	f64 smallest;		/* normal number */
	int bias;
};

static const struct format single = { 96, 23, 0x1p64, FLT_MIN, 127 };
static const struct format wide = { 768, 53, 0x1p128, DBL_MIN, 1023 };

INLINE int biased_exponent(f64 x, const struct format *format)
{
	int exponent = (int)(bits64(x) >> 52 & 0x7ff) - 1023 + format->bias;

	return MAX(exponent, 0);
}

/* The factors for both operands. Where they differ, div_fmas has to correct the quotient. */
struct scaling {
	f64 denominator, numerator;
};

INLINE struct scaling choose_scaling(f64 denominator, f64 numerator, const struct format *format)
{
	int top = biased_exponent(numerator, format), bottom = biased_exponent(denominator, format);
	bool tiny_reciprocal = fabs(denominator) > 1 / format->smallest;
	bool tiny_quotient = fabs(numerator) / format->smallest < fabs(denominator);
	f64 up = format->scale, down = 1 / format->scale;

	if (denominator == 0 || numerator == 0)
		return (struct scaling){ 1, 1 };
	if (top - bottom >= format->huge_gap)
		return (struct scaling){ up, 1 };
	if (!bottom)
		return (struct scaling){ up, up };
	if (tiny_reciprocal)
		return (struct scaling){ down, tiny_quotient ? 1 : down };
	if (tiny_quotient)
		return (struct scaling){ 1, up };
	if (top <= format->tiny_exponent)
		return (struct scaling){ up, up };
	return (struct scaling){ 1, 1 };
}

/* @x is one of the other two. */
INLINE f64 scaled(f64 x, f64 denominator, f64 numerator, const struct format *format)
{
	struct scaling scaling = choose_scaling(denominator, numerator, format);

	if (denominator == 0 || numerator == 0)
		return NAN;
	return x * (x == denominator ? scaling.denominator : scaling.numerator);
}

INLINE bool needs_correction(f64 denominator, f64 numerator, const struct format *format)
{
	struct scaling scaling = choose_scaling(denominator, numerator, format);

	return scaling.denominator != scaling.numerator;
}

#define DIV_SCALE(code, T, format)							\
	static KERNEL_CARRY(v_div_scale_##T, T, T, T, T, scaled(a, b, c, format), true,	\
			    needs_correction(b, c, format))				\
	VALU_OP(code, div_scale_##T, T, T, T, T, v_div_scale_##T, .flags = OP_CARRY_OUT)

DIV_SCALE(764, f32, &single);
DIV_SCALE(765, f64, &wide);

/*
 * The size of the quotient so far, @c, tells which way it was scaled. A denormal
 * result must not be rounded twice, so the sum is nudged, in a wider type,
 * towards what its own rounding lost.
 */
#define DIV_FMAS(code, T, Wider, fused, format)						\
	static T corrected_##T(T a, T b, T c)						\
	{										\
		T sum = fused(a, b, c), lost = fused(a, b, c - sum);			\
		Wider nudge = (Wider)fabs(sum) * (sizeof(T) == 4 ? 0x1p-40 : 0x1p-80);	\
		Wider exact = lost > 0 ? sum + nudge : lost < 0 ? sum - nudge : sum;	\
											\
		return (T)(fabs(c) >= 1 ? exact * (format).scale : exact / (format).scale); \
	}										\
	VALU(code, div_fmas_##T, T, T, T, T, flag ? corrected_##T(a, b, c) : fused(a, b, c), \
	     .flags = OP_READS_VCC)

DIV_FMAS(567, f32, f64, fmaf, single);
DIV_FMAS(568, f64, __float128, fma, wide);

/* For special operands the host's quotient is the right one. So it is if the steps overflowed. */
#define FIXUP(quotient, denominator, numerator, with_sign)				\
	(isfinite(quotient) && isfinite(denominator) && isfinite(numerator) &&		\
	 (denominator) != 0 && (numerator) != 0 ?					\
		with_sign(quotient, (numerator) * (denominator)) : (numerator) / (denominator))

VALU(551, div_fixup_f32, f32, f32, f32, f32, FIXUP(a, b, c, copysignf));
VALU(552, div_fixup_f64, f64, f64, f64, f64, FIXUP(a, b, c, copysign));
VALU_OP(596, div_fixup_f16, f16, f16, f16, f16, v_div_fixup_f32);
