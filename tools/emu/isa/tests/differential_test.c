// SPDX-License-Identifier: MIT
/* Holds the core to the host: the same C, at every optimisation level and in both wave sizes. */
#include <err.h>
#include <string.h>

#include "grid.h"
#include "harness.h"
#include "lane_cases.h"

#define GROUPS	128
#define ITEMS	((size_t)GROUPS * GROUP_SIZE)

int main(int argc, char **argv)
{
	static const char *const variants[] = { GPU_VARIANTS };
	struct lane_input *in = gpu_alloc(ITEMS * sizeof(*in), ISA_READ);
	struct lane_output *out = gpu_alloc(ITEMS * sizeof(*out), ISA_READ | ISA_WRITE);
	struct gpu_grid grid = { .groups = GROUPS, .size = { GROUP_SIZE, 1, 1 } };

	if (argc != 2)
		errx(2, "expected the directory of the code objects");
	for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
		struct gpu_module module = gpu_load("%s/lane-%s.hsaco", argv[1], variants[i]);

		lane_fill(in, ITEMS, i);
		for (const struct lane_case *test = lane_cases; test->name; test++) {
			memset(out, 0, ITEMS * sizeof(*out));
			tap_result(gpu_run(&module, test->name, grid, in, out) &&
				   lane_check(test, in, out, ITEMS),
				   "%s %s", test->name, variants[i]);
		}
		gpu_unload(&module);
	}
	return tap_finish();
}
