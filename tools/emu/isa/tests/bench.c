// SPDX-License-Identifier: MIT
/*
 * aql-isa-bench: times bench_kernel.c on the core and natively, on one thread,
 * and prints the medians as a row of the benchmark: name, ours, peer, unit.
 */
#include <err.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench.h"
#include "harness.h"

#define GROUPS	256
#define ITEMS	((size_t)GROUPS * BENCH_GROUP_SIZE)
#define BYTES	(ITEMS * sizeof(uint32_t))
#define RUNS	9

static double cpu_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int ascending(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

static double median(double *times)
{
	qsort(times, RUNS, sizeof(*times), ascending);
	return times[RUNS / 2];
}

int main(void)
{
	struct gpu_grid grid = { .groups = GROUPS, .size = { BENCH_GROUP_SIZE, 1, 1 } };
	uint32_t *in = gpu_alloc(BYTES, ISA_READ), *want = gpu_alloc(BYTES, 0);
	uint32_t *out = gpu_alloc(BYTES, ISA_WRITE);
	char *self = realpath("/proc/self/exe", NULL);
	double emulated[RUNS], native[RUNS];
	struct gpu_module module;

	if (!self)
		err(1, "/proc/self/exe");
	module = gpu_load("%s/../lib/aql-isa-bench.hsaco", dirname(self));
	free(self);

	for (int run = 0; run < RUNS; run++) {
		double start;

		for (size_t i = 0; i < ITEMS; i++)
			in[i] = run * ITEMS + i;
		start = cpu_milliseconds();
		if (!gpu_run(&module, "bench", grid, in, out))
			errx(1, "the kernel faulted");
		emulated[run] = cpu_milliseconds() - start;

		start = cpu_milliseconds();
		bench_native(in, want, ITEMS);
		native[run] = cpu_milliseconds() - start;
		if (memcmp(out, want, BYTES) != 0)
			errx(1, "the results differ");
	}
	printf("emulate\t%.1f\t%.1f\tms\n", median(emulated), median(native));
	gpu_unload(&module);
	return 0;
}
