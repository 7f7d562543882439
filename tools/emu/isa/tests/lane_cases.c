// SPDX-License-Identifier: MIT
/* Each case computes only what C and IEEE 754 define, so host and GPU must agree exactly. */
#include "grid.h"
#include "lane_cases.h"

#define CASE(name)	static void run_##name(const struct lane_input *in, uint64_t *out)
#define HELPER		static inline __attribute__((always_inline))
#define MIN(x, y)	((x) < (y) ? (x) : (y))
#define MAX(x, y)	((x) > (y) ? (x) : (y))
#define WIDTH(T)	(8 * sizeof(T))

typedef _Float16 half;

/* All NaNs count as the same. */
#define BITS_OF(name, F, U)					\
	HELPER uint64_t name(F x)					\
	{								\
		union { F value; U bits; } cast = { x };		\
									\
		return __builtin_isnan(x) ? UINT64_MAX : cast.bits;	\
	}

BITS_OF(half_bits, half, uint16_t)
BITS_OF(float_bits, float, uint32_t)
BITS_OF(double_bits, double, uint64_t)

HELPER half to_half(uint16_t bits)
{
	union { uint16_t bits; half value; } cast = { bits };

	return cast.value;
}

#define ORDERINGS(x, y) \
	(((x) < (y)) | ((x) <= (y)) << 1 | ((x) == (y)) << 2 | ((x) != (y)) << 3 | \
	 ((x) >= (y)) << 4 | ((x) > (y)) << 5)

#define INTEGER_CASE(name, U, S)							\
	CASE(name)									\
	{										\
		U a = in->bits[0], b = in->bits[1], c = in->bits[2], sum;		\
		S x = (S)a, y = (S)b, z = (S)c, signed_sum;				\
		unsigned int n = c % WIDTH(U);						\
											\
		*out++ = (U)(a + b);							\
		*out++ = (U)(a - b - c);						\
		*out++ = (U)((uint64_t)a * b + c);					\
		*out++ = b ? a / b : 0;							\
		*out++ = b ? a % b : 0;							\
		*out++ = y && y != -1 ? x / y : 0;					\
		*out++ = y && y != -1 ? x % y : 0;					\
		*out++ = (U)(a / 7 + (U)(x / 10));					\
		*out++ = (U)((uint64_t)a << n);						\
		*out++ = a >> n;							\
		*out++ = x >> n;							\
		*out++ = (U)(a >> n | (uint64_t)a << (-n % WIDTH(U)));			\
		*out++ = (U)((a & b) | (~a & c));					\
		*out++ = (U)~(a ^ b ^ c);						\
		*out++ = MIN(MIN(a, b), c) ^ MAX(a, c);					\
		*out++ = MAX(MAX(x, y), z) ^ MIN(x, z);					\
		*out++ = MAX(MIN(x, y), MIN(MAX(x, y), z));				\
		*out++ = ORDERINGS(a, b) | ORDERINGS(x, y) << 8;			\
		*out++ = __builtin_add_overflow(a, b, &sum) ? (U)-1 : sum;		\
		*out++ = a > b ? a - b : 0;						\
		*out++ = __builtin_add_overflow(x, y, &signed_sum);			\
		*out++ = __builtin_mul_overflow(a, b, &sum);				\
		*out++ = x < 0 ? (U)-a : a;						\
	}

INTEGER_CASE(int8, uint8_t, int8_t)
INTEGER_CASE(int16, uint16_t, int16_t)
INTEGER_CASE(int32, uint32_t, int32_t)
INTEGER_CASE(int64, uint64_t, int64_t)

HELPER void bit_tricks(uint64_t a, uint64_t b, uint64_t *out)
{
	uint32_t x = a, y = b, n = y % 32;

	*out++ = __builtin_popcountll(a) + __builtin_popcount(y);
	*out++ = x ? __builtin_clz(x) : 32;
	*out++ = x ? __builtin_ctz(x) : 32;
	*out++ = a ? __builtin_clzll(a) : 64;
	*out++ = a ? __builtin_ctzll(a) : 64;
	*out++ = __builtin_bswap64(a);
	*out++ = x >> 7 & 0x7ff;
	*out++ = (int32_t)(x << 9) >> 20;
	*out++ = x >> n & ((1u << x % 32) - 1);
	*out++ = (x & 0xff00ff00) | (y >> 8 & 0x00ff00ff);
	*out++ = (uint32_t)((x & 0xffffff) * (y & 0xffffff));
	*out++ = (uint64_t)(x & 0xffffff) * (y & 0xffffff);
	*out++ = (int64_t)((int32_t)(x << 8) >> 8) * ((int32_t)(y << 8) >> 8);
	*out++ = (uint64_t)x * y + b;
	*out++ = (uint64_t)((int64_t)(int32_t)x * (int32_t)y) + b;
	*out++ = (unsigned __int128)a * b >> 64;
	*out++ = (__int128)(int64_t)a * (int64_t)b >> 64;
	*out++ = a + b - (a >> n);
	*out++ = (int64_t)a >> y % 64 ^ b << x % 64;
	*out++ = y ? x / y : ~x;
	*out++ = ORDERINGS(a, b) | ORDERINGS((int32_t)x, (int32_t)y) << 8;
	*out++ = MIN(x, y) ^ (uint32_t)MAX((int32_t)x, (int32_t)y);
	*out++ = (int8_t)x + (int16_t)y;
	*out++ = (x << 3) + y;
}

CASE(bits)
{
	bit_tricks(in->bits[0], in->bits[1], out);
}

#ifdef __AMDGCN__
/* Runs once for each distinct input, with the compiler knowing that it is the same in all lanes. */
#define FIRST(x)	((uint32_t)__builtin_amdgcn_readfirstlane((uint32_t)(x)) | \
			 (uint64_t)__builtin_amdgcn_readfirstlane((x) >> 32) << 32)

CASE(scalar)
{
	for (bool done = false; !done;) {
		uint64_t a = FIRST(in->bits[0]), b = FIRST(in->bits[1]);
		uint64_t differ = (a ^ in->bits[0]) | (b ^ in->bits[1]);

		__asm__ volatile("" : "+v"(differ));
		done = !differ;
		if (done)
			bit_tricks(a, b, out);
		__builtin_amdgcn_wave_barrier();
	}
}
#else
#define run_scalar run_bits
#endif

#define FLOAT_CASE(name, F, field, BITS, suffix)					\
	CASE(name)									\
	{										\
		F a = in->field[0], b = in->field[1], c = in->field[2];			\
		int exponent = 0, power = (int16_t)in->bits[0];				\
											\
		*out++ = BITS(a + b);							\
		*out++ = BITS(__builtin_fabs##suffix(a) - b);				\
		*out++ = BITS(-a * b);							\
		*out++ = BITS(a / b);							\
		*out++ = BITS(1 / c);							\
		*out++ = BITS(__builtin_fma##suffix(a, b, -c));				\
		*out++ = BITS(__builtin_fma##suffix(a, (F)1.7, c));			\
		*out++ = BITS(__builtin_sqrt##suffix(a));				\
		*out++ = BITS(__builtin_floor##suffix(a));				\
		*out++ = BITS(__builtin_ceil##suffix(a));				\
		*out++ = BITS(__builtin_trunc##suffix(a));				\
		*out++ = BITS(__builtin_rint##suffix(a));				\
		*out++ = BITS(__builtin_round##suffix(a));				\
		*out++ = BITS(__builtin_fmin##suffix(a, b) + 0);			\
		*out++ = BITS(__builtin_fmax##suffix(__builtin_fmax##suffix(a, b), c) + 0); \
		*out++ = BITS(__builtin_fmin##suffix(__builtin_fmax##suffix(a * b, 0), 1) + 0); \
		*out++ = BITS(__builtin_copysign##suffix(a, b));			\
		*out++ = BITS(__builtin_ldexp##suffix(a, power));			\
		*out++ = BITS(__builtin_frexp##suffix(a, &exponent));			\
		*out++ = __builtin_isfinite(a) ? exponent : 0;				\
		*out++ = ORDERINGS(a, b) | !(b < c) << 8 | __builtin_isunordered(a, c) << 9; \
		*out++ = (__builtin_isinf(a) != 0) | __builtin_isnormal(b) << 1;	\
		*out++ = BITS(a > b ? -c : __builtin_fabs##suffix(c));			\
	}

FLOAT_CASE(float32, float, single, float_bits, f)
FLOAT_CASE(float64, double, wide, double_bits, /* none */)

/* Quotients at both ends of the range. The last three are m / @parts of the least denormal. */
#define DIVISION_CASE(name, F, field, BITS, LIMIT, parts)			\
	CASE(name)								\
	{									\
		F a = in->field[0], b = in->field[1], c = in->field[2];		\
		F m = (F)(uint16_t)in->bits[0], n = (F)(uint8_t)in->bits[1];	\
		F tiny = m * n * __##LIMIT##_DENORM_MIN__;			\
										\
		*out++ = BITS(b / c);						\
		*out++ = BITS(c / a);						\
		*out++ = BITS(a * b / b);					\
		*out++ = BITS(__##LIMIT##_MAX__ / a);				\
		*out++ = BITS(b / (__##LIMIT##_MAX__ / (n + 1)));		\
		*out++ = BITS(__##LIMIT##_MIN__ / c);				\
		*out++ = BITS(a / tiny);					\
		*out++ = BITS(tiny / (n * (parts)));				\
		*out++ = BITS(tiny * 0x1p30f / (n * (parts) * 0x1p30f));	\
		*out++ = BITS(m * n * __##LIMIT##_EPSILON__ / 1024 /		\
			      (n * (parts) / 1024 / __##LIMIT##_MIN__));	\
	}

/*
 * Halves are ties. LLVM's f64 division has one step fewer than its f32 one, and leaves an
 * error of about 2^-106 for v_div_fmas to round. That would break a tie, so it gets thirds.
 */
DIVISION_CASE(divide32, float, single, float_bits, FLT, 2)
DIVISION_CASE(divide64, double, wide, double_bits, DBL, 3)

CASE(float16)
{
	half a = to_half(in->half[0]), b = to_half(in->half[1]), c = to_half(in->half[2]);

	*out++ = half_bits(a + b);
	*out++ = half_bits(a - b);
	*out++ = half_bits(-a * b);
	*out++ = half_bits(a / b);
	*out++ = half_bits(a * (half)3.25);
	*out++ = half_bits((half)__builtin_floorf(a));
	*out++ = half_bits((half)__builtin_rintf(a));
	*out++ = half_bits((half)__builtin_sqrtf(a));
	*out++ = ORDERINGS(a, b) | !(b < c) << 8;
	*out++ = half_bits(a < b ? c : a);
	*out++ = float_bits(__builtin_fmaf(a, b, in->single[0]));
	*out++ = half_bits((half)__builtin_fmaf(a, in->single[0], c));
#ifdef __AMDGCN__
	*out++ = half_bits(__builtin_fmaf16(a, b, c));
#else
	*out++ = half_bits((half)((long double)a * b + c));
#endif
}

/* Converts where the result is defined. */
#define TO_INTEGER(T, x, low, high)	((x) > (low) && (x) < (high) ? (T)(x) : 0)

CASE(convert)
{
	uint64_t n = in->bits[0];
	half h = to_half(in->half[0]);
	float f = in->single[0];
	double d = in->wide[0];

	*out++ = float_bits((float)(int32_t)n);
	*out++ = float_bits((float)(uint32_t)n);
	*out++ = float_bits((float)(int64_t)n);
	*out++ = float_bits((float)n);
	*out++ = float_bits((float)(n >> 8 & 0xff) + (float)(n >> 24 & 0xff));
	*out++ = double_bits((int32_t)n);
	*out++ = double_bits((uint32_t)n);
	*out++ = double_bits((double)(int64_t)n);
	*out++ = double_bits((double)n);
	*out++ = half_bits((int16_t)n) ^ half_bits((uint16_t)n) << 16;
	*out++ = float_bits((float)d);
	*out++ = double_bits(f);
	*out++ = half_bits((half)f);
	*out++ = float_bits(h);
	*out++ = TO_INTEGER(int32_t, f, -0x1p31f, 0x1p31f);
	*out++ = TO_INTEGER(uint32_t, f, -1, 0x1p32f);
	*out++ = TO_INTEGER(int64_t, f, -0x1p63f, 0x1p63f);
	*out++ = TO_INTEGER(uint64_t, f, -1, 0x1p64f);
	*out++ = TO_INTEGER(int32_t, d, -0x1p31, 0x1p31);
	*out++ = TO_INTEGER(uint32_t, d, -1, 0x1p32);
	*out++ = TO_INTEGER(int64_t, d, -0x1p63, 0x1p63);
	*out++ = TO_INTEGER(uint64_t, d, -1, 0x1p64);
	*out++ = TO_INTEGER(int16_t, h, -0x1p15f, 0x1p15f);
	*out++ = TO_INTEGER(uint16_t, h, -1, 0x1p16f);
}

typedef uint16_t ushort2 __attribute__((vector_size(4)));
typedef int16_t short2 __attribute__((vector_size(4)));
typedef uint8_t uchar4 __attribute__((vector_size(4)));
typedef half half2 __attribute__((vector_size(4)));

HELPER uint64_t half2_bits(half2 x)
{
	return half_bits(x[0]) ^ half_bits(x[1]) << 16;
}

CASE(packed)
{
	ushort2 a = (ushort2)(uint32_t)in->bits[0], b = (ushort2)(uint32_t)in->bits[1];
	half2 x = { to_half(in->half[0]), to_half(in->half[1]) };
	half2 y = { to_half(in->half[2]), to_half(in->half[3]) };

	*out++ = (uint32_t)(a + b);
	*out++ = (uint32_t)(a - (ushort2){ b[1], b[0] });
	*out++ = (uint32_t)(a * b + a);
	*out++ = (uint32_t)(a + (ushort2){ 1, 0xfffe });
	*out++ = (uint32_t)(a - 5);
	*out++ = (uint32_t)(a << (b & 15));
	*out++ = (uint32_t)(a >> (b & 15));
	*out++ = (uint32_t)((short2)a >> (short2)(b & 15));
	*out++ = (uint32_t)((short2)a < (short2)b);
	*out++ = (uint32_t)((uchar4)a + (uchar4)b * (uchar4)a);
	*out++ = half2_bits(x + y);
	*out++ = half2_bits(x - (half2){ y[1], y[1] });
	*out++ = half2_bits(-x * y);
	*out++ = half2_bits(x * (half2){ 2, 2 });
	*out++ = half2_bits(x + (half2){ 0.5, -3 });
}

#ifdef __AMDGCN__
#define FMA2		__builtin_elementwise_fma
#define MIN2		__builtin_elementwise_min
#define MAX2		__builtin_elementwise_max
#define ADD_SAT2(x, y, low, high)	__builtin_elementwise_add_sat(x, y)
#define SUB_SAT2(x, y, low, high)	__builtin_elementwise_sub_sat(x, y)
#else
#define ON_BOTH(x, y, function)	((__typeof__(x)){ function(x[0], y[0]), function(x[1], y[1]) })
#define FMA2(x, y, z) \
	((half2){ (long double)x[0] * y[0] + z[0], (long double)x[1] * y[1] + z[1] })
#define MIN2(x, y)	ON_BOTH(x, y, __builtin_fminf)
#define MAX2(x, y)	ON_BOTH(x, y, __builtin_fmaxf)
#define SATURATE2(x, operator, y, low, high)				\
	((__typeof__(x)){ MIN(MAX(x[0] operator y[0], low), high),	\
			  MIN(MAX(x[1] operator y[1], low), high) })
#define ADD_SAT2(x, y, low, high)	SATURATE2(x, +, y, low, high)
#define SUB_SAT2(x, y, low, high)	SATURATE2(x, -, y, low, high)
#endif

/* The packed operations for which C has no operator. */
CASE(packed_builtins)
{
	ushort2 a = (ushort2)(uint32_t)in->bits[0], b = (ushort2)(uint32_t)in->bits[1];
	half2 x = { to_half(in->half[0]), to_half(in->half[1]) };
	half2 y = { to_half(in->half[2]), to_half(in->half[3]) };
	half2 z = { y[1], x[0] }, zero = { 0, 0 };
	short2 m = (short2)a, n = (short2)b;

	*out++ = half2_bits(FMA2(x, y, z));
	*out++ = half2_bits(MIN2(x, y) + zero);
	*out++ = half2_bits(MAX2(x, z) + zero);
	*out++ = (uint32_t)MIN2(a, b);
	*out++ = (uint32_t)MAX2(a, b);
	*out++ = (uint32_t)MIN2(m, n);
	*out++ = (uint32_t)MAX2(m, n);
	*out++ = (uint32_t)ADD_SAT2(a, b, 0, UINT16_MAX);
	*out++ = (uint32_t)SUB_SAT2(a, b, 0, UINT16_MAX);
	*out++ = (uint32_t)ADD_SAT2(m, n, INT16_MIN, INT16_MAX);
	*out++ = (uint32_t)SUB_SAT2(m, n, INT16_MIN, INT16_MAX);
}

#ifdef __AMDGCN__
#define SIGNED_DOT(count, a_signed, b_signed, clamp) \
	(uint32_t)__builtin_amdgcn_sudot##count(a_signed, a, b_signed, b, c, clamp)
#define UNSIGNED_DOT(count, clamp)	__builtin_amdgcn_udot##count(a, b, c, clamp)
#else
static int64_t element(uint32_t word, int count, int index, bool is_signed)
{
	int range = 1 << 32 / count, value = word >> index * 32 / count & (range - 1);

	return is_signed && value >= range / 2 ? value - range : value;
}

static int64_t integer_dot(int count, uint32_t a, bool a_signed, uint32_t b, bool b_signed)
{
	int64_t sum = 0;

	for (int i = 0; i < count; i++)
		sum += element(a, count, i, a_signed) * element(b, count, i, b_signed);
	return sum;
}

static uint32_t bounded(int64_t sum, bool clamp, int64_t low, int64_t high)
{
	return clamp ? MIN(MAX(sum, low), high) : sum;
}

#define SIGNED_DOT(count, a_signed, b_signed, clamp)				\
	bounded(integer_dot(count, a, a_signed, b, b_signed) + (int32_t)c, clamp,	\
		INT32_MIN, INT32_MAX)
#define UNSIGNED_DOT(count, clamp) \
	bounded(integer_dot(count, a, false, b, false) + c, clamp, 0, UINT32_MAX)
#endif

#define INTEGER_DOTS(name, count)				\
	CASE(name)						\
	{							\
		uint32_t a = in->bits[0], b = in->bits[1], c = in->bits[2]; \
								\
		*out++ = SIGNED_DOT(count, false, false, false); \
		*out++ = SIGNED_DOT(count, false, true, false);	\
		*out++ = SIGNED_DOT(count, true, false, false);	\
		*out++ = SIGNED_DOT(count, true, true, false);	\
		*out++ = SIGNED_DOT(count, false, false, true);	\
		*out++ = SIGNED_DOT(count, false, true, true);	\
		*out++ = SIGNED_DOT(count, true, true, true);	\
		*out++ = UNSIGNED_DOT(count, false);		\
		*out++ = UNSIGNED_DOT(count, true);		\
	}

INTEGER_DOTS(dot4, 4)
INTEGER_DOTS(dot8, 8)

HELPER short to_bfloat(float x)
{
	return (short)(float_bits(x) >> 16);
}

/* The order of a float dot product's roundings is not defined, so these sums are exact. */
CASE(dot2)
{
	uint64_t n = in->bits[0] ^ in->bits[1];
	float a0 = (float)(n & 7) + 1, a1 = (float)(n >> 3 & 7) / 2, c = (float)(n >> 6 & 31) / 2;
	float b0 = (float)(n >> 11 & 7) + 1, b1 = (float)(n >> 14 & 7);

#ifdef __AMDGCN__
	half2 a = { (half)a0, (half)a1 }, b = { (half)b0, (half)b1 };
	short2 x = { to_bfloat(a0), to_bfloat(a1) }, y = { to_bfloat(b0), to_bfloat(b1) };

	*out++ = float_bits(__builtin_amdgcn_fdot2(a, b, c, false));
	*out++ = float_bits(__builtin_amdgcn_fdot2(-a, (half2){ b[1], b[0] }, -c - 1, false));
	*out++ = half_bits(__builtin_amdgcn_fdot2_f16_f16(a, b, (half)c));
	*out++ = float_bits(__builtin_amdgcn_fdot2_f32_bf16(x, y, c, false));
	*out++ = __builtin_amdgcn_fdot2_bf16_bf16(x, y, to_bfloat(c));
#else
	float sum = a0 * b0 + a1 * b1 + c;

	*out++ = float_bits(sum);
	*out++ = float_bits(-a0 * b1 - a1 * b0 - c - 1);
	*out++ = half_bits((half)sum);
	*out++ = float_bits(sum);
	*out++ = to_bfloat(sum);
#endif
}

CASE(divergence)
{
	uint32_t n = in->bits[0] % 1000 + 1, steps = 0, mix = in->bits[1];

	for (; n != 1 && steps < 60; steps++) {
		n = n & 1 ? 3 * n + 1 : n / 2;
		switch (n % 7) {
		case 0:
			continue;
		case 1:
			for (uint32_t i = 0; i < n % 5; i++)
				mix = mix * 33 + i;
			break;
		case 4:
			out[2 + mix % 8] += n;
			break;
		default:
			mix ^= n << (steps & 15);
		}
		if (mix % 97 == 0)
			break;
	}
	out[0] = steps;
	out[1] = mix;
}

struct pair {
	uint64_t sum;
	float scale;
};

static __attribute__((noinline)) struct pair fold(struct pair so_far, const uint64_t *value)
{
	return (struct pair){ so_far.sum * 31 + *value, so_far.scale * 1.5f };
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static __attribute__((noinline)) uint32_t fibonacci(uint32_t n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static uint32_t twice(uint32_t x)
{
	return 2 * x;
}

CASE(calls)
{
	uint32_t (*volatile function)(uint32_t) = in->bits[2] & 1 ? fibonacci : twice;
	struct pair pair = { 1, in->single[0] };
	uint64_t private = in->bits[1] + 1;

	/* One flat access then reaches scratch in some lanes and global memory in others. */
	pair = fold(pair, in->bits[0] & 1 ? &private : &in->bits[2]);
	out[0] = pair.sum;
	out[1] = float_bits(pair.scale);
	out[2] = function(in->bits[0] % 8);
}

CASE(arrays)
{
	union {
		uint8_t bytes[96];
		int16_t shorts[48];
		uint32_t words[24];
		uint64_t longs[12];
	} memory;
	uint64_t a = in->bits[0], b = in->bits[1];
	uint32_t table[8];

	for (uint32_t i = 0; i < 24; i++)
		memory.words[i] = (uint32_t)a * (i + 1) + i;
	for (uint32_t i = 0; i < 8; i++)
		table[i] = b >> i;
	memory.bytes[a % 96] = b;
	memory.shorts[b % 48] = (int16_t)a;
	__builtin_memcpy(memory.bytes + b % 83, &a, sizeof(a));
	table[a % 8] ^= 0x55;

	out[0] = memory.bytes[b % 96];
	out[1] = (int64_t)(int8_t)memory.bytes[a % 91];
	out[2] = memory.shorts[a % 48];
	out[3] = memory.longs[b % 12];
	out[4] = table[b % 8];
	__builtin_memcpy(&out[5], memory.bytes + a % 79, 2 * sizeof(*out));
	__builtin_memcpy(&out[7], &memory, sizeof(memory));
}

#define ALL_CASES(X)									\
	X(int8) X(int16) X(int32) X(int64) X(bits) X(scalar) X(float16) X(float32)	\
	X(float64) X(convert) X(packed) X(packed_builtins) X(dot2) X(dot4) X(dot8)	\
	X(divide32) X(divide64) X(divergence) X(calls) X(arrays)

#ifdef __AMDGCN__
#define DEFINE_KERNEL(name)							\
	KERNEL void name(const struct lane_input *in, struct lane_output *out)	\
	{									\
		run_##name(&in[GLOBAL_ID], out[GLOBAL_ID].result);		\
	}

ALL_CASES(DEFINE_KERNEL)
#else
#define ENTRY(name) { #name, run_##name },

const struct lane_case lane_cases[] = { ALL_CASES(ENTRY) { 0 } };
#endif
