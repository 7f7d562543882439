/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests of ROCm's math libraries share. */
#ifndef APPS_LIBRARY_TEST_H
#define APPS_LIBRARY_TEST_H

#include <hip/hip_runtime.h>

#include <random>
#include <vector>

#include "kselftest.h"

extern "C" uint64_t emu_counter(const char *pci_name, const char *name);

/* HIP, rocBLAS and rocFFT all return 0 for success. */
#define MUST(call) do { \
	int status = (call); \
	if (status) \
		ksft_exit_fail_msg("%s returned %d\n", #call, status); \
} while (0)

/* A copy of a vector in the GPU's memory. */
template <typename T> struct device_vector {
	T *at = nullptr;
	size_t count;

	explicit device_vector(const std::vector<T> &values) : count(values.size())
	{
		MUST(hipMalloc(&at, count * sizeof(T)));
		write(values);
	}
	device_vector(const device_vector &) = delete;
	~device_vector() { (void)hipFree(at); }

	void write(const std::vector<T> &values)
	{
		MUST(hipMemcpy(at, values.data(), count * sizeof(T), hipMemcpyHostToDevice));
	}
	std::vector<T> read() const
	{
		std::vector<T> values(count);

		MUST(hipMemcpy(values.data(), at, count * sizeof(T), hipMemcpyDeviceToHost));
		return values;
	}
};

/*
 * Calls @work, and returns how many kernels the emulator ran for it. Copying data and loading code
 * take kernels too, so the caller must have done both before.
 */
template <typename Work> static uint64_t kernels_of(Work work)
{
	char pci_name[32];
	uint64_t before;

	MUST(hipDeviceGetPCIBusId(pci_name, sizeof(pci_name), 0));
	MUST(hipDeviceSynchronize());
	before = emu_counter(pci_name, "dispatches");
	work();
	MUST(hipDeviceSynchronize());
	return emu_counter(pci_name, "dispatches") - before;
}

/* The same sequence in every run. */
static int random_between(int low, int high)
{
	static std::mt19937 generator(1);

	return std::uniform_int_distribution<int>(low, high)(generator);
}

#endif
