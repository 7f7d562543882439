// SPDX-License-Identifier: MIT
/* The host's side of matrix_cases.h: inputs, the product in plain integers, and the comparison. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "matrix_cases.h"

#define AROUND_ZERO(size)	{ -(size), size }
#define NEAR_MAX(room)		{ INT32_MAX - (room), INT32_MAX }
#define NEAR_MIN(room)		{ INT32_MIN, INT32_MIN + (room) }
#define FLOATS(name, sum, factor, a, b, c) \
	{ name, NUMBER_##sum, NUMBER_##factor, AROUND_ZERO(a), AROUND_ZERO(b), AROUND_ZERO(c), \
	  false }

/*
 * Near a limit, about half of the sums overflow. Where they saturate, all products
 * have one sign, so the order of the additions does not matter.
 */
const struct matrix_case matrix_cases[] = {
	FLOATS("f32_f16", F32, F16, 2047, 100, 100000),
	FLOATS("f32_bf16", F32, BF16, 255, 255, 100000),
	FLOATS("f16_lower", F16, F16, 4, 4, 1000),
	FLOATS("f16_upper", F16, F16, 4, 4, 1000),
	FLOATS("bf16_lower", BF16, BF16, 1, 2, 100),
	FLOATS("bf16_upper", BF16, BF16, 2, 1, 100),
	{ "u8_u8", NUMBER_I32, NUMBER_I8, { 0, 255 }, { 0, 255 }, NEAR_MAX(2000000), false },
	{ "u8_i8", NUMBER_I32, NUMBER_I8, { 0, 255 }, { -128, 127 }, AROUND_ZERO(1000), false },
	{ "i8_i8", NUMBER_I32, NUMBER_I8, { -128, 127 }, { -128, 127 }, AROUND_ZERO(1000), false },
	{ "u8_u8_clamp", NUMBER_I32, NUMBER_I8, { 0, 255 }, { 0, 255 }, NEAR_MAX(2000000), true },
	{ "i8_u8_clamp", NUMBER_I32, NUMBER_I8, { -128, 0 }, { 0, 255 }, NEAR_MIN(1000000), true },
	{ "u4_u4", NUMBER_I32, NUMBER_I4, { 0, 15 }, { 0, 15 }, NEAR_MAX(7000), false },
	{ "u4_i4", NUMBER_I32, NUMBER_I4, { 0, 15 }, { -8, 7 }, AROUND_ZERO(1000), false },
	{ "i4_i4", NUMBER_I32, NUMBER_I4, { -8, 7 }, { -8, 7 }, AROUND_ZERO(1000), false },
	{ "u4_u4_clamp", NUMBER_I32, NUMBER_I4, { 0, 15 }, { 0, 15 }, NEAR_MAX(7000), true },
	{ "i4_u4_clamp", NUMBER_I32, NUMBER_I4, { -8, 0 }, { 0, 15 }, NEAR_MIN(4000), true },
	{ 0 },
};

static unsigned int width(enum matrix_number number)
{
	static const unsigned int bits[] = {
		[NUMBER_F32] = 32, [NUMBER_F16] = 16, [NUMBER_BF16] = 16,
		[NUMBER_I32] = 32, [NUMBER_I8] = 8, [NUMBER_I4] = 4,
	};

	return bits[number];
}

static uint32_t encode(enum matrix_number number, int64_t value)
{
	union { _Float16 value; uint16_t bits; } half = { (_Float16)(float)value };
	union { float value; uint32_t bits; } single = { (float)value };

	switch (number) {
	case NUMBER_F32:
		return single.bits;
	case NUMBER_F16:
		return half.bits;
	case NUMBER_BF16:
		return single.bits >> 16;
	default:
		return value & ((1ull << width(number)) - 1);
	}
}

static int64_t draw(struct matrix_range range, unsigned short *seed)
{
	return range.low + nrand48(seed) % (range.high - range.low + 1);
}

/* Draws one row of A or one column of B. */
static void draw_line(int64_t *values, uint32_t *packed, enum matrix_number number,
		      struct matrix_range range, unsigned short *seed)
{
	for (unsigned int k = 0; k < MATRIX_SIDE; k++) {
		unsigned int at = k * width(number);

		values[k] = draw(range, seed);
		packed[at / 32] |= encode(number, values[k]) << at % 32;
	}
}

void matrix_prepare(const struct matrix_case *test, struct matrix_input *in,
		    struct matrix_output *want)
{
	int64_t a[MATRIX_SIDE][MATRIX_SIDE], b[MATRIX_SIDE][MATRIX_SIDE];
	unsigned short seed[3] = { 7, 8, test - matrix_cases };

	memset(in, 0, sizeof(*in));
	for (int i = 0; i < MATRIX_SIDE; i++) {
		draw_line(a[i], in->a[i], test->factor, test->a, seed);
		draw_line(b[i], in->b[i], test->factor, test->b, seed);
	}
	for (int row = 0; row < MATRIX_SIDE; row++) {
		for (int column = 0; column < MATRIX_SIDE; column++) {
			int64_t sum = draw(test->c, seed);

			in->c[row][column] = encode(test->sum, sum);
			for (int k = 0; k < MATRIX_SIDE; k++)
				sum += a[row][k] * b[column][k];
			if (test->saturates && sum != (int32_t)sum)
				sum = sum < 0 ? INT32_MIN : INT32_MAX;
			want->d[row][column] = encode(test->sum, sum);
		}
	}
}

bool matrix_equal(const struct matrix_output *got, const struct matrix_output *want)
{
	for (int row = 0; row < MATRIX_SIDE; row++) {
		for (int column = 0; column < MATRIX_SIDE; column++) {
			if (got->d[row][column] == want->d[row][column])
				continue;
			printf("# row %d, column %d is %#x, not %#x\n", row, column,
			       got->d[row][column], want->d[row][column]);
			return false;
		}
	}
	return true;
}
