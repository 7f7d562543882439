// SPDX-License-Identifier: MIT
/*
 * The steps around the Newton iteration by which compilers divide: div_scale
 * moves the operands away from overflow and denormals, div_fmas undoes that in
 * the last rounding, and div_fixup deals with zeros, infinities and NaNs.
 *
 * Taken literally, the ISA guide's pseudocode would give wrong quotients. Where a
 * comment says "on a card", the code follows tinygrad's hardware tests instead
 * (test/amd/hw/test_vop3.py).
 */
#include <float.h>

#include "valu.h"

/* Both formats are handled as f64, which holds every f32 and its scaled value exactly. */
struct format {
	int bias;
	int overflow_gap;	/* of exponents, from which the quotient nears overflow */
	int underflow_gap;	/* below it, the quotient is less than half of any denormal */
	int tiny_exponent;	/* biased; up to it, the remainder would lose bits */
	f64 scale;
	f64 smallest, largest;	/* normal numbers */
};

static const struct format single = { 127, 96, -150, 23, 0x1p64, FLT_MIN, FLT_MAX };
static const struct format wide = { 1023, 768, -1075, 53, 0x1p128, DBL_MIN, DBL_MAX };

#define EXPONENT64 0x7ff0000000000000

/* The exponent field that @x has in @format. */
INLINE int biased_exponent(f64 x, const struct format *format)
{
	int exponent = (int)((bits64(x) & EXPONENT64) >> 52) - wide.bias + format->bias;

	return CLAMP(exponent, 0, 2 * format->bias + 1);
}

INLINE int exponent_gap(f64 denominator, f64 numerator, const struct format *format)
{
	return biased_exponent(numerator, format) - biased_exponent(denominator, format);
}

/* On a card this depends on the exponents alone, so it holds for the smallest normal over 1. */
INLINE bool quotient_may_be_denormal(f64 denominator, f64 numerator, const struct format *format)
{
	f64 power_of_two = to_f64(bits64(denominator) & EXPONENT64);

	return isfinite(denominator) && fabs(numerator) / (2 * format->smallest) < power_of_two;
}

/* The factors for both operands. Where they differ, div_fmas has to correct the quotient. */
struct scaling {
	f64 denominator, numerator;
};

INLINE struct scaling choose_scaling(f64 denominator, f64 numerator, const struct format *format)
{
	bool tiny_reciprocal = isfinite(denominator) && fabs(denominator) > 1 / format->smallest;
	bool tiny_quotient = quotient_may_be_denormal(denominator, numerator, format);
	f64 up = format->scale, down = 1 / format->scale;

	if (exponent_gap(denominator, numerator, format) >= format->overflow_gap)
		return (struct scaling){ up, 1 };
	if (fabs(denominator) < format->smallest)
		return (struct scaling){ up, up };

	/* The guide scales the denominator up if both are tiny, which would overflow it. */
	if (tiny_reciprocal)
		return (struct scaling){ down, tiny_quotient ? 1 : down };
	if (tiny_quotient)
		return (struct scaling){ 1, up };
	if (biased_exponent(numerator, format) <= format->tiny_exponent)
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

/* On a card, a zero sets the flag too. */
INLINE bool needs_correction(f64 denominator, f64 numerator, const struct format *format)
{
	struct scaling scaling = choose_scaling(denominator, numerator, format);

	return denominator == 0 || numerator == 0 || scaling.denominator != scaling.numerator;
}

#define DIV_SCALE(code, T, format)							\
	static KERNEL_CARRY(v_div_scale_##T, T, T, T, T, scaled(a, b, c, format), true,	\
			    needs_correction(b, c, format))				\
	VALU_OP(code, div_scale_##T, T, T, T, T, v_div_scale_##T, .flags = OP_CARRY_OUT)

DIV_SCALE(764, f32, &single);
DIV_SCALE(765, f64, &wide);

/*
 * a * b + c in a type that holds the product exactly. The sum is truncated, with
 * its last bit set if that lost any, so that it can be scaled and rounded again.
 */
#define FMA_ROUNDED_TO_ODD(name, Wider, Bits)						\
	static Wider name(Wider a, Wider b, Wider c)					\
	{										\
		Wider product = a * b, sum = product + c;				\
		Wider lost = MAX(product, -product) > MAX(c, -c) ? c - (sum - product) : \
								   product - (sum - c);	\
		union { Wider value; Bits bits; } odd = { sum };			\
											\
		if (lost < 0 || lost > 0)						\
			odd.bits = (odd.bits - ((lost < 0) != (sum < 0))) | 1;		\
		return odd.value;							\
	}

FMA_ROUNDED_TO_ODD(wider_fma_f32, f64, u64)
FMA_ROUNDED_TO_ODD(wider_fma_f64, __float128, unsigned __int128)

/* On a card, the size of the quotient so far tells which way it was scaled. */
INLINE f64 correction(f64 quotient, const struct format *format)
{
	return fabs(quotient) >= 2 ? format->scale : 1 / format->scale;
}

#define DIV_FMAS(code, T, fused, format)						\
	VALU(code, div_fmas_##T, T, T, T, T,						\
	     flag ? (T)(wider_fma_##T(a, b, c) * correction(c, format)) : fused(a, b, c), \
	     .flags = OP_READS_VCC | OP_READS_DENORMALS)

DIV_FMAS(567, f32, fmaf, &single);
DIV_FMAS(568, f64, fma, &wide);

INLINE f64 with_sign_of_quotient(f64 x, f64 denominator, f64 numerator)
{
	return copysign(x, to_f64(bits64(denominator) ^ bits64(numerator)));
}

INLINE bool is_special(f64 x)
{
	return x == 0 || !isfinite(x);
}

/* Gives @quotient its sign, or replaces it if an operand is a zero, an infinity or a NaN. */
INLINE f64 fix_special(f64 quotient, f64 denominator, f64 numerator)
{
	/* Adding a NaN to itself makes it quiet. */
	if (isnan(numerator))
		return numerator + numerator;
	if (isnan(denominator))
		return denominator + denominator;
	if ((denominator == 0 && numerator == 0) || (isinf(denominator) && isinf(numerator)))
		return -NAN;
	if (denominator == 0 || isinf(numerator))
		quotient = INFINITY;
	else if (isinf(denominator) || numerator == 0)
		quotient = 0;
	return with_sign_of_quotient(quotient, denominator, numerator);
}

/*
 * Also replaces a quotient that is out of range by a product that is too, so that the
 * rounding mode decides the result. On a card, overflow is read from the quotient.
 */
INLINE f64 fix_up(f64 quotient, f64 denominator, f64 numerator, const struct format *format)
{
	bool underflows = exponent_gap(denominator, numerator, format) < format->underflow_gap;
	f64 limit = underflows ? format->smallest : format->largest;

	if (is_special(denominator) || is_special(numerator) || (!underflows && isfinite(quotient)))
		return fix_special(quotient, denominator, numerator);
	return with_sign_of_quotient(limit, denominator, numerator) * limit;
}

VALU(551, div_fixup_f32, f32, f32, f32, f32, fix_up(a, b, c, &single));
VALU(552, div_fixup_f64, f64, f64, f64, f64, fix_up(a, b, c, &wide));
VALU(596, div_fixup_f16, f16, f16, f16, f16, fix_special(a, b, c));
