/* SPDX-License-Identifier: MIT */
/* Bit fields and other small helpers. */
#ifndef EMU_UTIL_H
#define EMU_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>
#include <time.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define BIT(n)			(1ull << (n))
#define MIB			BIT(20)
#define PAGE_SHIFT		12
#define PAGE_BYTES		BIT(PAGE_SHIFT)
#define NS_PER_US		1000ull
#define NS_PER_MS		1000000ull
#define NS_PER_S		1000000000ull

#define PRINTF_LIKE(n)		__attribute__((format(printf, n, (n) + 1)))
#define PACKED			__attribute__((packed))

static inline uint64_t bits(uint64_t value, unsigned int high, unsigned int low)
{
	return (value >> low) & (~0ull >> (63 - high + low));
}

static inline uint64_t join(uint32_t low, uint32_t high)
{
	return (uint64_t)high << 32 | low;
}

/* A 48-bit address as a wave must see it: the upper half is sign-extended. */
static inline uint64_t canonical(uint64_t address)
{
	return (int64_t)(address << 16) >> 16;
}

static inline uint64_t now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NS_PER_S + time.tv_nsec;
}

#endif
