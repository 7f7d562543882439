// SPDX-License-Identifier: MIT
/* One array in ordinary memory, and a half of it for each of two GPUs, launched as HIP would. */
#include <stdio.h>

#include "example.h"

#define GPUS	2
#define BLOCKS	16
#define THREADS	256
#define SHARE	((size_t)BLOCKS * THREADS)

static float data[GPUS][SHARE];

int main(void)
{
	struct aql_hip_launch launches[GPUS];
	struct aql_device *gpus[GPUS];
	float *share[GPUS], factor = 7;
	void *args[GPUS][3];

	for (unsigned int n = 0; n < GPUS; n++) {
		for (size_t i = 0; i < SHARE; i++)
			data[n][i] = (float)(i + n);

		check(aql_device_open(n, &gpus[n]));
		check(aql_pin(gpus[n], data[n], sizeof(data[n]), 0, &share[n]));
		args[n][0] = args[n][1] = &share[n];
		args[n][2] = &factor;
		launches[n] = (struct aql_hip_launch){
			.func = find_kernel(load_kernels(gpus[n]), "scale"),
			.grid_dim = AQL_DIM3(BLOCKS),
			.block_dim = AQL_DIM3(THREADS),
			.args = args[n],
		};
	}

	/* With no flags, this returns once both have completed. */
	check(aql_hip_launch_multi(launches, GPUS, 0));

	for (unsigned int n = 0; n < GPUS; n++) {
		for (size_t i = 0; i < SHARE; i++)
			expect("scale", i, data[n][i], (float)(i + n) * factor);
		aql_device_close(gpus[n]);
	}
	printf("%d GPUs scaled %zu values each\n", GPUS, SHARE);
	return 0;
}
