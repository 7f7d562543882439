// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs a kernel that faults, and exits with 0 if HIP then says that the kernel succeeded.
 *
 * Usage: hip_fault spin|sleep|stream_query|event_query|callback|copy|return|assert
 *
 * The argument chooses how the program learns that the kernel has ended. With "assert" the
 * kernel fails an assertion instead.
 */
#include <hip/hip_runtime.h>

#include <cassert>
#include <string>

#include <sys/syscall.h>
#include <unistd.h>

constexpr int HIP_REPORTED_AN_ERROR = 1, BAD_USAGE = 2;

struct flags {
	uint32_t held, ended;
};

__global__ void fault(volatile uint32_t *unmapped, volatile struct flags *flags)
{
	while (flags->held)
		;
	*unmapped = 1;
	__threadfence_system();
	flags->ended = 1;
}

__global__ void insist(uint32_t answer)
{
	assert(answer == 42);
}

/* Exits by a way that the layer cannot see, so that only the wait can have prevented it. */
static void conclude(hipError_t result)
{
	syscall(SYS_exit_group, result == hipSuccess ? 0 : HIP_REPORTED_AN_ERROR);
}

template <typename Query>
static hipError_t poll(Query query)
{
	hipError_t result;

	do
		result = query();
	while (result == hipErrorNotReady);
	return result;
}

int main(int argc, char **argv)
{
	const std::string way = argc == 2 ? argv[1] : "";
	auto callback = [](hipStream_t, hipError_t result, void *) { conclude(result); };
	volatile struct flags *flags;
	uint32_t *device, copy;
	hipEvent_t event;

	if (hipSetDeviceFlags(way == "sleep" ? hipDeviceScheduleBlockingSync :
					       hipDeviceScheduleSpin) ||
	    hipHostMalloc((void **)&flags, sizeof(*flags), hipHostMallocCoherent) ||
	    hipMalloc(&device, 4) || hipEventCreate(&event))
		return HIP_REPORTED_AN_ERROR;
	if (way == "assert") {
		insist<<<1, 1>>>(41);
		conclude(hipDeviceSynchronize());
	}
	flags->held = way == "callback";
	flags->ended = 0;
	fault<<<1, 1>>>((uint32_t *)0x123456000, flags);

	if (way == "spin" || way == "sleep")
		conclude(hipDeviceSynchronize());
	if (way == "stream_query")
		conclude(poll([] { return hipStreamQuery(nullptr); }));
	if (way == "event_query" && !hipEventRecord(event))
		conclude(poll([&] { return hipEventQuery(event); }));
	if (way == "callback" && !hipStreamAddCallback(nullptr, callback, nullptr, 0)) {
		flags->held = 0;
		conclude(hipDeviceSynchronize());
	}
	if (way == "copy")
		conclude(hipMemcpy(&copy, device, 4, hipMemcpyDeviceToHost));
	if (way != "return")
		return BAD_USAGE;
	while (!flags->ended)
		;
	return 0;
}
