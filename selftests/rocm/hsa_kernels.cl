// SPDX-License-Identifier: GPL-2.0-only

/* Adds the sum of 1 to @words to *@total, by way of that many words of scratch. */
#define SUM_IN_SCRATCH(name, words)				\
	kernel void name(global uint *total)			\
	{							\
		volatile uint table[words];			\
								\
		for (uint i = 0; i < words; i++)		\
			table[i] = i + 1;			\
		for (uint i = 0; i < words; i++)		\
			*total += table[i];			\
	}

SUM_IN_SCRATCH(sum_10, 10)
SUM_IN_SCRATCH(sum_300, 300)

kernel void increment(global uint *total)
{
	++*total;
}

kernel void illegal(void)
{
	__asm__ volatile("v_illegal");
}

kernel void trap(void)
{
	__builtin_trap();
}
