// SPDX-License-Identifier: MIT
/*
 * The benchmark's work, built for both sides: integer hashes that feed float
 * recurrences. The chains are independent and have no branches, so that the
 * native code is limited by neither latency nor mispredictions.
 */
#include "bench.h"

#define CHAINS 4

static inline uint32_t work(uint32_t seed)
{
	uint32_t hash[CHAINS] = { seed, ~seed, seed * 3, seed * 5 }, sum = 0;
	float x[CHAINS] = { 0 };

	for (uint32_t round = 0; round < BENCH_ROUNDS; round++) {
#pragma GCC unroll 4
		for (int i = 0; i < CHAINS; i++) {
			hash[i] = (hash[i] ^ hash[i] >> 15) * 0x2c1b3c6d + round;
			x[i] = x[i] * 0.75f + (float)(hash[i] & 0xffff);
		}
	}
	for (int i = 0; i < CHAINS; i++)
		sum += hash[i] + (uint32_t)x[i];
	return sum;
}

#ifdef __AMDGCN__
KERNEL void bench(const uint32_t *in, uint32_t *out)
{
	uint32_t item = GROUP_ID * BENCH_GROUP_SIZE + LOCAL_ID;

	out[item] = work(in[item]);
}
#else
void bench_native(const uint32_t *in, uint32_t *out, uint32_t count)
{
	for (uint32_t item = 0; item < count; item++)
		out[item] = work(in[item]);
}
#endif
