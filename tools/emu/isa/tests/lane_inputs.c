// SPDX-License-Identifier: MIT
/* The host's side of a differential test: inputs, and the comparison. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lane_cases.h"

static uint64_t random_bits(unsigned short *state)
{
	uint64_t high = (uint32_t)jrand48(state);

	return high << 32 | (uint32_t)jrand48(state);
}

static uint64_t random_integer(unsigned short *state)
{
	uint64_t bits = random_bits(state), shift = nrand48(state) % 64;

	switch (nrand48(state) % 6) {
	case 0:
		return bits >> shift;
	case 1:
		return -(bits >> shift);
	case 2:		/* next to the limit of a type */
		return (1ull << (shift | 7) << (bits & 1)) + (bits >> 1) % 3 - 1;
	case 3:
		return bits % 5 - 2;
	default:
		return bits;
	}
}

static uint64_t random_float(unsigned short *state, int exponent_bits, int fraction_bits)
{
	uint64_t top = (1u << exponent_bits) - 1, any = nrand48(state);
	uint64_t exponents[] = {
		0, top, any % 4, top - 1 - any % 4, any & top, any & top,
		top / 2 + any % 5 - 2, top / 2 + any % 5 - 2, (top / 2 + any % 66) & top,
	};
	uint64_t exponent = exponents[nrand48(state) % (sizeof(exponents) / sizeof(*exponents))];
	uint64_t fraction = random_integer(state), sign = nrand48(state) & 1;

	/* Short fractions give exact results and ties. */
	if (nrand48(state) % 4 == 0)
		fraction <<= fraction_bits - nrand48(state) % 4;
	fraction &= (1ull << fraction_bits) - 1;

	/* C leaves signalling NaNs to the implementation. */
	if (exponent == top && fraction)
		fraction |= 1ull << (fraction_bits - 1);
	return (sign << exponent_bits | exponent) << fraction_bits | fraction;
}

void lane_fill(struct lane_input *in, size_t count, unsigned int seed)
{
	unsigned short state[3] = { 0x330e, seed, seed >> 16 };

	for (; count; count--, in++) {
		for (int i = 0; i < 3; i++) {
			uint64_t wide = random_float(state, 11, 52);
			uint32_t single = random_float(state, 8, 23);

			in->bits[i] = random_integer(state);
			memcpy(&in->wide[i], &wide, sizeof(wide));
			memcpy(&in->single[i], &single, sizeof(single));
		}
		for (int i = 0; i < 4; i++)
			in->half[i] = random_float(state, 5, 10);
	}
}

static void print_input(const struct lane_input *in)
{
	for (int i = 0; i < 3; i++)
		printf("# input %d: %#" PRIx64 ", double %a, float %a, half %#x\n", i, in->bits[i],
		       in->wide[i], in->single[i], in->half[i]);
}

bool lane_check(const struct lane_case *test, const struct lane_input *in,
		const struct lane_output *out, size_t count)
{
	for (size_t item = 0; item < count; item++) {
		uint64_t want[LANE_RESULTS] = { 0 };

		test->run(&in[item], want);
		for (int i = 0; i < LANE_RESULTS; i++) {
			if (out[item].result[i] == want[i])
				continue;
			printf("# %s: result %d of item %zu is %#" PRIx64 ", not %#" PRIx64 "\n",
			       test->name, i, item, out[item].result[i], want[i]);
			print_input(&in[item]);
			return false;
		}
	}
	return true;
}
