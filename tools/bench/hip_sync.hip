// SPDX-License-Identifier: MIT
/* Usage: aql-bench-hip SIDE. An ordinary HIP program: a launch, then a blocking wait. */
#include <err.h>

#include <hip/hip_runtime.h>

#include "measure.h"

#define SAMPLES	500

static unsigned int *count, launches;
static hipEvent_t done;

static __global__ void step(unsigned int *counter)
{
	*counter += 1;
}

static void check(hipError_t error)
{
	if (error != hipSuccess)
		errx(1, "%s", hipGetErrorString(error));
}

static double launch_and_wait(void *)
{
	double start = now();

	step<<<1, 1>>>(count);
	check(hipEventRecord(done));
	check(hipEventSynchronize(done));
	if (*count != ++launches)
		errx(1, "%u of %u kernels have run", *count, launches);
	return now() - start;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: aql-bench-hip SIDE");
	struct subject subject = { argv[1], launch_and_wait, nullptr };

	check(hipSetDeviceFlags(hipDeviceScheduleBlockingSync));
	check(hipEventCreateWithFlags(&done, hipEventBlockingSync | hipEventDisableTiming));
	check(hipHostMalloc(&count, sizeof(*count)));
	*count = 0;
	measure("hip_sync", &microseconds, &subject, 1, SAMPLES);
	return 0;
}
