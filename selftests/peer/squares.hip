// SPDX-License-Identifier: GPL-2.0-only
/* An ordinary HIP program, which uses nothing of this project: copy in, launch, copy out, check. */
#include "try.h"

#define COUNT	100000
#define BLOCK	256

__global__ void square(unsigned int *values)
{
	unsigned int i = blockIdx.x * blockDim.x + threadIdx.x;

	if (i < COUNT)
		values[i] *= values[i];
}

int main(void)
{
	static unsigned int values[COUNT];
	unsigned int *on_gpu;

	for (unsigned int i = 0; i < COUNT; i++)
		values[i] = i;
	TRY(hipMalloc(&on_gpu, sizeof(values)));
	TRY(hipMemcpy(on_gpu, values, sizeof(values), hipMemcpyHostToDevice));
	square<<<(COUNT + BLOCK - 1) / BLOCK, BLOCK>>>(on_gpu);
	TRY(hipMemcpy(values, on_gpu, sizeof(values), hipMemcpyDeviceToHost));
	TRY(hipFree(on_gpu));
	for (unsigned int i = 0; i < COUNT; i++) {
		if (values[i] != i * i) {
			fprintf(stderr, "value %u is %u\n", i, values[i]);
			return 1;
		}
	}
	return 0;
}
