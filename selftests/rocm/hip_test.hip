// SPDX-License-Identifier: GPL-2.0-only
/*
 * HIP as programs use it. It knows nothing of aql and runs on amdgpu too. The runtime compiles
 * kernels of its own as it starts, which is slow, so all tests share one process.
 *
 * Usage: hip_test [TEST | --pause]...
 *
 * --pause waits for the end of the input, so that several processes can meet there.
 */
#include <hip/hip_runtime.h>

#include <hip/hip_cooperative_groups.h>
#include <hip/hiprtc.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hip_harness.h"

using words = std::vector<uint32_t>;

constexpr size_t MIB = 1 << 20;

static words pattern(size_t count, uint32_t seed)
{
	words values(count);

	for (size_t i = 0; i < count; i++)
		values[i] = (i + seed) * 2654435761U;
	return values;
}

struct device_words {
	uint32_t *at = nullptr;
	size_t count;

	explicit device_words(const words &values) : count(values.size())
	{
		HIP(hipMalloc(&at, count * 4));
		HIP(hipMemcpy(at, values.data(), count * 4, hipMemcpyHostToDevice));
	}
	explicit device_words(size_t size) : device_words(words(size)) {}
	device_words(const device_words &) = delete;
	~device_words() { (void)hipFree(at); }

	words read() const
	{
		words values(count);

		HIP(hipGetLastError());
		HIP(hipMemcpy(values.data(), at, count * 4, hipMemcpyDeviceToHost));
		return values;
	}
};

__device__ static uint32_t global_id()
{
	return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void scale_add(uint32_t *values, uint32_t count, uint32_t factor, uint32_t term)
{
	if (global_id() < count)
		values[global_id()] = values[global_id()] * factor + term;
}

static void launch_scale_add(uint32_t *values, uint32_t count, uint32_t factor, uint32_t term,
			     hipStream_t stream = nullptr)
{
	scale_add<<<(count + 255) / 256, 256, 0, stream>>>(values, count, factor, term);
	HIP(hipGetLastError());
}

static words scaled(words values, uint32_t factor, uint32_t term)
{
	for (uint32_t &value : values)
		value = value * factor + term;
	return values;
}

/* Runs until the host sets *gate, then copies it to *seen. */
__global__ void hold(volatile uint32_t *gate, uint32_t *seen)
{
	while (!*gate)
		__builtin_amdgcn_s_sleep(127);
	*seen = *gate;
}

static uint32_t *pinned_words(size_t count)
{
	uint32_t *values;

	HIP(hipHostMalloc(&values, count * 4, hipHostMallocCoherent | hipHostMallocPortable));
	std::fill_n(values, count, 0);
	return values;
}

static void need_pcie_atomics()
{
	std::ifstream link("/sys/devices/virtual/kfd/kfd/topology/nodes/1/io_links/0/properties");
	const unsigned long no_atomics = 0xc;
	unsigned long value;
	string name;

	while (link >> name >> value) {
		if (name == "flags" && value & no_atomics)
			throw skip{ "no PCIe atomics" };
	}
}

__global__ void add(const float *a, const float *b, float *sum, uint32_t count)
{
	if (global_id() < count)
		sum[global_id()] = a[global_id()] + b[global_id()];
}

static void vector_add()
{
	const uint32_t count = 10007, bytes = count * sizeof(float);
	std::vector<float> host(3 * count);
	float *device;

	for (uint32_t i = 0; i < 2 * count; i++)
		host[i] = 0.37F * i;
	HIP(hipMalloc(&device, 3 * bytes));
	HIP(hipMemcpy(device, host.data(), 2 * bytes, hipMemcpyHostToDevice));
	add<<<(count + 255) / 256, 256>>>(device, device + count, device + 2 * count, count);
	HIP(hipMemcpy(&host[2 * count], device + 2 * count, bytes, hipMemcpyDeviceToHost));
	HIP(hipFree(device));
	for (uint32_t i = 0; i < count; i++)
		EXPECT(host[2 * count + i] == host[i] + host[count + i]);
}

static void device_memory()
{
	size_t before, during, after, total;
	void *block;

	HIP(hipMemGetInfo(&before, &total));
	HIP(hipMalloc(&block, 16 * MIB));
	HIP(hipMemGetInfo(&during, &total));
	HIP(hipFree(block));
	HIP(hipMemGetInfo(&after, &total));
	EXPECT(before <= total && during + 16 * MIB <= before && after >= during + 16 * MIB);
	EXPECT(hipMalloc(&block, total) == hipErrorOutOfMemory);
	(void)hipGetLastError();
}

static void copies()
{
	const words values = pattern(64 * 64, 1);
	device_words source(values), target(values.size());
	words expected(values.size());

	HIP(hipMemcpy((char *)target.at + 3, (char *)source.at + 1, 1001, hipMemcpyDeviceToDevice));
	memcpy((char *)expected.data() + 3, (const char *)values.data() + 1, 1001);
	HIP(hipMemcpy2D(target.at + 1024, 128, source.at, 256, 40, 9, hipMemcpyDeviceToDevice));
	for (size_t row = 0; row < 9; row++)
		std::copy_n(&values[row * 64], 10, &expected[1024 + row * 32]);
	EXPECT(target.read() == expected);
}

static void memsets()
{
	words expected = pattern(4096, 2);
	device_words target(expected);

	HIP(hipMemset((char *)target.at + 5, 0xa5, 999));
	memset((char *)expected.data() + 5, 0xa5, 999);
	HIP(hipMemsetD32(target.at + 2000, 0x12345678, 777));
	std::fill_n(&expected[2000], 777, 0x12345678);
	EXPECT(target.read() == expected);
}

/* Rows of 1000 bytes. */
static void pitched_memory()
{
	const size_t width = 250, rows = 50;
	const words values = pattern(width * rows, 10);
	words copy(values.size()), row(width);
	size_t pitch;
	char *device;

	HIP(hipMallocPitch((void **)&device, &pitch, width * 4, rows));
	EXPECT(pitch > width * 4 && pitch % 256 == 0);
	HIP(hipMemcpy2D(device, pitch, values.data(), width * 4, width * 4, rows,
			hipMemcpyHostToDevice));
	HIP(hipMemcpy(row.data(), device + 49 * pitch, width * 4, hipMemcpyDeviceToHost));
	HIP(hipMemcpy2D(copy.data(), width * 4, device, pitch, width * 4, rows,
			hipMemcpyDeviceToHost));
	HIP(hipFree(device));
	EXPECT(std::equal(row.begin(), row.end(), &values[49 * width]) && copy == values);
}

static void memory_in_3d()
{
	const hipExtent extent = make_hipExtent(25 * 4, 6, 5);
	words values = pattern(25 * 6 * 5, 11), row(25);
	hipMemcpy3DParms copy = {};

	HIP(hipMalloc3D(&copy.dstPtr, extent));
	copy.srcPtr = make_hipPitchedPtr(values.data(), extent.width, 25, 6);
	copy.extent = extent;
	copy.kind = hipMemcpyHostToDevice;
	HIP(hipMemcpy3D(&copy));
	HIP(hipMemcpy(row.data(), (char *)copy.dstPtr.ptr + (4 * 6 + 3) * copy.dstPtr.pitch,
		      extent.width, hipMemcpyDeviceToHost));
	HIP(hipFree(copy.dstPtr.ptr));
	EXPECT(std::equal(row.begin(), row.end(), &values[(4 * 6 + 3) * 25]));
}

static bool bar_spans_vram(const hipDeviceProp_t &properties)
{
	struct stat bar;
	char path[64];

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%04x:%02x:%02x.0/resource0",
		 properties.pciDomainID, properties.pciBusID, properties.pciDeviceID);
	EXPECT(!stat(path, &bar));
	return (size_t)bar.st_size >= properties.totalGlobalMem;
}

static void large_bar()
{
	hipDeviceProp_t properties;
	device_words value(1);

	HIP(hipGetDeviceProperties(&properties, 0));
	HIP(hipMemset(value.at, 1, 4));
	HIP(hipDeviceSynchronize());
	EXPECT(value.read()[0] == 0x01010101);
	EXPECT(properties.isLargeBar == bar_spans_vram(properties));
	if (!properties.isLargeBar)
		return;

	EXPECT(*(volatile uint32_t *)value.at == 0x01010101);

	/* HIP's launches leave the L2 as it is, so the CPU writes where no kernel has been. */
	uint32_t *fresh, result;

	HIP(hipMalloc(&fresh, 4 << 20));
	*(volatile uint32_t *)fresh = 20;
	std::atomic_thread_fence(std::memory_order_seq_cst);
	*(volatile uint32_t *)properties.hdpMemFlushCntl = 0;
	launch_scale_add(fresh, 1, 2, 2, nullptr);
	HIP(hipMemcpy(&result, fresh, sizeof(result), hipMemcpyDeviceToHost));
	EXPECT(result == 42);
	HIP(hipFree(fresh));
}

static void pinned_memory()
{
	const words values = pattern(5000, 3);
	uint32_t *host = pinned_words(values.size());

	std::copy(values.begin(), values.end(), host);
	launch_scale_add(host, values.size(), 3, 4);
	HIP(hipDeviceSynchronize());
	EXPECT(words(host, host + values.size()) == scaled(values, 3, 4));
	HIP(hipHostFree(host));
}

static void registered_memory()
{
	words values = pattern(100000, 4);
	const words expected = scaled(values, 5, 6);
	void *device;

	HIP(hipHostRegister(values.data(), values.size() * 4, hipHostRegisterMapped));
	HIP(hipHostGetDevicePointer(&device, values.data(), 0));
	launch_scale_add((uint32_t *)device, values.size(), 5, 6);
	HIP(hipDeviceSynchronize());
	HIP(hipHostUnregister(values.data()));
	EXPECT(values == expected);
}

/* MADV_DONTNEED gives the process a new page, and the GPU has to follow it there. */
static void registered_memory_is_replaced()
{
	auto *value = (uint32_t *)mmap(nullptr, 4096, PROT_READ | PROT_WRITE,
				       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	void *device;

	EXPECT(value != MAP_FAILED);
	*value = 7;
	HIP(hipHostRegister(value, 4096, hipHostRegisterMapped));
	HIP(hipHostGetDevicePointer(&device, value, 0));
	EXPECT(!madvise(value, 4096, MADV_DONTNEED));
	*value = 100;
	launch_scale_add((uint32_t *)device, 1, 1, 1);
	HIP(hipDeviceSynchronize());
	HIP(hipHostUnregister(value));
	EXPECT(*value == 101);
	munmap(value, 4096);
}

static void streams()
{
	uint32_t *gate = pinned_words(1);
	device_words value(1);
	hipStream_t first, second;
	hipEvent_t held;
	int low, high;

	HIP(hipDeviceGetStreamPriorityRange(&low, &high));
	EXPECT(high < low);
	HIP(hipStreamCreateWithPriority(&first, hipStreamNonBlocking, high));
	HIP(hipStreamCreateWithPriority(&second, hipStreamNonBlocking, low));
	HIP(hipEventCreateWithFlags(&held, hipEventDisableTiming));
	hold<<<1, 1, 0, first>>>(gate, value.at);
	HIP(hipEventRecord(held, first));
	HIP(hipStreamWaitEvent(second, held, 0));
	launch_scale_add(value.at, 1, 10, 3, second);

	usleep(50000);
	const hipError_t early = hipStreamQuery(second);

	*gate = 7;
	EXPECT(early == hipErrorNotReady);
	HIP(hipStreamSynchronize(second));
	(void)hipGetLastError();
	EXPECT(value.read()[0] == 73);
	HIP(hipEventDestroy(held));
	HIP(hipStreamDestroy(first));
	HIP(hipStreamDestroy(second));
	HIP(hipHostFree(gate));
}

static void host_callback()
{
	static std::atomic<uint32_t> seen;
	uint32_t *value = pinned_words(1);
	auto look = [](hipStream_t, hipError_t, void *at) { seen = *(uint32_t *)at; };

	launch_scale_add(value, 1, 1, 11);
	HIP(hipStreamAddCallback(nullptr, look, value, 0));
	launch_scale_add(value, 1, 2, 0);
	HIP(hipDeviceSynchronize());
	EXPECT(seen == 11 && *value == 22);
	HIP(hipHostFree(value));
}

/* Kernels, a copy and a host function, captured once and run three times. */
static void graph()
{
	static std::atomic<uint32_t> sum;
	words expected = pattern(1000, 12);
	const device_words values(expected);
	uint32_t *first = pinned_words(1), expected_sum = 0;
	const hipHostNodeParams add_up = { [](void *at) { sum += *(uint32_t *)at; }, first };
	hipGraphExec_t executable;
	hipGraphNode_t host_node, nodes[3];
	size_t count = std::size(nodes);
	hipStream_t stream;
	hipGraph_t captured;

	HIP(hipStreamCreate(&stream));
	HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	launch_scale_add(values.at, values.count, 3, 1, stream);
	launch_scale_add(values.at, values.count, 5, 2, stream);
	HIP(hipMemcpyAsync(first, values.at, 4, hipMemcpyDeviceToHost, stream));
	HIP(hipStreamEndCapture(stream, &captured));
	HIP(hipGraphGetNodes(captured, nodes, &count));
	HIP(hipGraphAddHostNode(&host_node, captured, nodes, count, &add_up));
	HIP(hipGraphInstantiate(&executable, captured, nullptr, nullptr, 0));
	EXPECT(values.read() == expected);

	for (int round = 0; round < 3; round++) {
		HIP(hipGraphLaunch(executable, stream));
		expected = scaled(scaled(expected, 3, 1), 5, 2);
		expected_sum += expected[0];
	}
	HIP(hipStreamSynchronize(stream));
	EXPECT(values.read() == expected && sum == expected_sum);
	HIP(hipGraphExecDestroy(executable));
	HIP(hipGraphDestroy(captured));
	HIP(hipStreamDestroy(stream));
	HIP(hipHostFree(first));
}

static double seconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec + now.tv_nsec * 1e-9;
}

__global__ void announce_and_hold(volatile uint32_t *words)
{
	words[1] = 1;
	while (!words[0])
		__builtin_amdgcn_s_sleep(127);
}

static void event_timing()
{
	volatile uint32_t *gate = pinned_words(2);
	const double start = seconds(CLOCK_MONOTONIC);
	hipEvent_t before, after;
	float ms;

	HIP(hipEventCreate(&before));
	HIP(hipEventCreate(&after));
	HIP(hipEventRecord(before));
	announce_and_hold<<<1, 1>>>(gate);
	HIP(hipEventRecord(after));
	while (!gate[1])
		usleep(1000);
	usleep(200000);
	gate[0] = 1;
	HIP(hipEventSynchronize(after));
	HIP(hipEventElapsedTime(&ms, before, after));
	EXPECT(ms > 190 && ms < (seconds(CLOCK_MONOTONIC) - start) * 1050);
	HIP(hipEventDestroy(before));
	HIP(hipEventDestroy(after));
	HIP(hipHostFree((void *)gate));
}

static void blocking_wait_sleeps()
{
	uint32_t *gate = pinned_words(2);
	/* HIP 7 wakes every 4 ms, which takes up to a third of an emulated processor. */
	const double quiet = runtime_version() >= 700 ? 0.25 : 0.075;
	double busy = quiet;
	hipEvent_t done;

	HIP(hipEventCreateWithFlags(&done, hipEventBlockingSync));
	hold<<<1, 1>>>(gate, gate + 1);
	HIP(hipEventRecord(done));
	std::thread opener([&] {
		/* Falling asleep takes a while on a busy machine; a spinner never does. */
		for (int tries = 0; tries < 20 && busy >= quiet; tries++) {
			const double before = seconds(CLOCK_PROCESS_CPUTIME_ID);

			usleep(500000);
			busy = seconds(CLOCK_PROCESS_CPUTIME_ID) - before;
		}
		__atomic_store_n(gate, 9, __ATOMIC_RELEASE);
	});
	const hipError_t waited = hipEventSynchronize(done);
	const uint32_t seen = gate[1];

	opener.join();
	HIP(waited);
	ksft_print_msg("%.1f ms of CPU time in 500 ms of waiting\n", busy * 1000);
	EXPECT(seen == 9 && busy < quiet);
	HIP(hipEventDestroy(done));
	HIP(hipHostFree(gate));
}

static void work_on_own_stream(uint32_t seed)
{
	words expected = pattern(1000, seed);
	const device_words values(expected);
	hipStream_t stream;

	HIP(hipStreamCreate(&stream));
	for (uint32_t round = 0; round < 25; round++) {
		launch_scale_add(values.at, values.count, 3, round, stream);
		expected = scaled(expected, 3, round);
		if (round % 5 == 0)
			HIP(hipStreamSynchronize(stream));
	}
	HIP(hipStreamSynchronize(stream));
	HIP(hipStreamDestroy(stream));
	EXPECT(values.read() == expected);
}

static void host_threads()
{
	std::vector<std::thread> threads;
	string reasons[4];

	for (uint32_t i = 0; i < 4; i++) {
		threads.emplace_back([i, &reasons] {
			try {
				work_on_own_stream(i);
			} catch (const failure &failed) {
				reasons[i] = failed.reason;
			}
		});
	}
	for (std::thread &thread : threads)
		thread.join();
	for (const string &reason : reasons)
		expect(reason.empty(), reason, __LINE__);
}

__global__ void reverse(uint32_t *values, uint32_t count)
{
	extern __shared__ uint32_t tile[];

	for (uint32_t i = threadIdx.x; i < count; i += blockDim.x)
		tile[i] = values[i];
	__syncthreads();
	for (uint32_t i = threadIdx.x; i < count; i += blockDim.x)
		values[i] = tile[count - 1 - i];
}

static void dynamic_shared_memory()
{
	const words values = pattern(65536 / 4, 6);
	const device_words device(values);

	reverse<<<1, 1024, 65536>>>(device.at, device.count);
	EXPECT(device.read() == words(values.rbegin(), values.rend()));
}

/* Indices that depend on the data keep the table out of registers. */
__host__ __device__ static uint32_t shuffle(uint32_t state)
{
	uint32_t table[200];

	for (uint32_t i = 0; i < 200; i++)
		table[i] = state * i + 1;
	for (uint32_t i = 0; i < 20; i++)
		state += table[state % 200]++;
	return state;
}

__host__ __device__ __attribute__((noinline)) static uint32_t tree(uint32_t depth, uint32_t state)
{
	if (depth < 2)
		return state + depth;
	return tree(depth - 1, state * 3) * 5 ^ tree(depth - 2, state + 7);
}

__global__ void shuffle_each(uint32_t *values)
{
	values[global_id()] = shuffle(values[global_id()]);
}

__global__ void tree_each(uint32_t *values)
{
	values[global_id()] = tree(values[global_id()] % 8, values[global_id()]);
}

static void scratch()
{
	words values = pattern(1024, 7);
	const device_words device(values);

	shuffle_each<<<8, 128>>>(device.at);
	std::transform(values.begin(), values.end(), values.begin(), shuffle);
	EXPECT(device.read() == values);
}

static void recursion()
{
	words values = pattern(128, 8);
	const device_words device(values);

	tree_each<<<2, 64>>>(device.at);
	for (uint32_t &value : values)
		value = tree(value % 8, value);
	EXPECT(device.read() == values);
}

__global__ void greet(uint32_t number)
{
	if (threadIdx.x == 37)
		printf("thread %u has %u and %.2f\n", (uint32_t)threadIdx.x, number, number / 8.0);
}

static void device_printf()
{
	need_pcie_atomics();

	const capture output(STDOUT_FILENO);

	greet<<<1, 64>>>(42);
	HIP(hipGetLastError());
	HIP(hipDeviceSynchronize());
	EXPECT(output.text() == "thread 37 has 42 and 5.25\n");
}

/* One block is too large for the device's own heap, and so is asked of the host. */
__global__ void allocate_each(uint32_t **blocks)
{
	uint32_t *block = (uint32_t *)malloc(threadIdx.x ? 40 : 100000);

	if (block)
		block[9] = threadIdx.x + 1;
	blocks[threadIdx.x] = block;
}

__global__ void free_each(uint32_t **blocks, uint32_t *seen)
{
	seen[threadIdx.x] = blocks[threadIdx.x] ? blocks[threadIdx.x][9] : 0;
	free(blocks[threadIdx.x]);
}

static void device_malloc()
{
	need_pcie_atomics();

	const device_words blocks(2 * 8), seen(8);

	allocate_each<<<1, 8>>>((uint32_t **)blocks.at);
	free_each<<<1, 8>>>((uint32_t **)blocks.at, seen.at);
	EXPECT(seen.read() == words({ 1, 2, 3, 4, 5, 6, 7, 8 }));
}

static void runtime_compilation()
{
	const char *source = "extern \"C\" __global__ void square(unsigned int *values)"
			     "{ values[threadIdx.x] *= values[threadIdx.x]; }";
	device_words values(words({ 2, 3, 5, 7 }));
	void *args[] = { &values.at };
	hiprtcProgram program;
	hipFunction_t square;
	hipModule_t module;
	size_t size;

	EXPECT(!hiprtcCreateProgram(&program, source, "square.hip", 0, nullptr, nullptr));
	EXPECT(!hiprtcCompileProgram(program, 0, nullptr));
	EXPECT(!hiprtcGetCodeSize(program, &size));
	std::vector<char> code(size);

	EXPECT(!hiprtcGetCode(program, code.data()) && !hiprtcDestroyProgram(&program));
	HIP(hipModuleLoadData(&module, code.data()));
	HIP(hipModuleGetFunction(&square, module, "square"));
	HIP(hipModuleLaunchKernel(square, 1, 1, 1, 4, 1, 1, 0, nullptr, args, nullptr));
	EXPECT(values.read() == words({ 4, 9, 25, 49 }));
	HIP(hipModuleUnload(module));
}

static void fork_then_exec()
{
	uint32_t *gate = pinned_words(2);
	int status = -1;

	hold<<<1, 1>>>(gate, gate + 1);
	const pid_t child = fork();

	if (!child) {
		execlp("sh", "sh", "-c", "rocminfo | grep -q 'Name: *gfx'", nullptr);
		_exit(127);
	}
	waitpid(child, &status, 0);
	*gate = 5;
	HIP(hipDeviceSynchronize());
	EXPECT(status == 0 && gate[1] == 5);
	HIP(hipHostFree(gate));
}

/* Every thread writes a cell, and after the barrier reads one that another block wrote. */
template <typename Group>
__device__ static void exchange(Group all, uint32_t *cells, uint32_t *seen)
{
	const uint32_t me = all.thread_rank();

	cells[me] = me * me + 1;
	all.sync();
	seen[me] = cells[all.size() - 1 - me];
}

__global__ void exchange_in_grid(uint32_t *cells, uint32_t *seen)
{
	exchange(cooperative_groups::this_grid(), cells, seen);
}

__global__ void exchange_across_grids(uint32_t *cells, uint32_t *seen)
{
	exchange(cooperative_groups::this_multi_grid(), cells, seen);
}

static void expect_exchanged(const uint32_t *seen, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		EXPECT(seen[count - 1 - i] == i * i + 1);
}

__global__ void wait_until_open(const uint32_t *gate)
{
	while (!__atomic_load_n(gate, __ATOMIC_ACQUIRE))
		__builtin_amdgcn_s_sleep(1);
}

/* The gate keeps HIP 5.7's helper kernel from running before the call has ended: see rocm.rst. */
static void cooperative_launch()
{
	device_words cells(256), seen(256);
	void *args[] = { &cells.at, &seen.at };
	uint32_t *gate;

	HIP(hipHostMalloc(&gate, sizeof(*gate), hipHostMallocCoherent));
	*gate = 0;
	wait_until_open<<<1, 1>>>(gate);
	HIP(hipLaunchCooperativeKernel(exchange_in_grid, 4, 64, args, 0, nullptr));
	__atomic_store_n(gate, 1, __ATOMIC_RELEASE);
	HIP(hipDeviceSynchronize());
	HIP(hipHostFree(gate));
	expect_exchanged(seen.read().data(), 256);
}

/* A launch of 4 blocks of 64 threads on each of two GPUs. */
struct two_launches {
	hipLaunchParams list[2];

	two_launches(void *kernel, void **first_args, void **second_args)
	{
		for (int i = 0; i < 2; i++) {
			list[i] = { kernel, 4, 64, i ? second_args : first_args, 0, nullptr };
			HIP(hipSetDevice(i));
			HIP(hipStreamCreate(&list[i].stream));
		}
		HIP(hipSetDevice(0));
	}
	void finish() const
	{
		for (const hipLaunchParams &launch : list) {
			HIP(hipStreamSynchronize(launch.stream));
			HIP(hipStreamDestroy(launch.stream));
		}
	}
};

static void need_two_gpus()
{
	int count;

	HIP(hipGetDeviceCount(&count));
	if (count < 2)
		throw skip{ "needs two GPUs" };
}

static void two_gpus_launch()
{
	need_two_gpus();

	const words values = pattern(256, 9);
	uint32_t count = 256, three = 3, five = 5;
	device_words first(values);

	HIP(hipSetDevice(1));
	device_words second(values);
	void *first_args[] = { &first.at, &count, &three, &five };
	void *second_args[] = { &second.at, &count, &five, &three };
	two_launches launches((void *)scale_add, first_args, second_args);

	HIP(hipExtLaunchMultiKernelMultiDevice(launches.list, 2, 0));
	launches.finish();
	EXPECT(first.read() == scaled(values, 3, 5));
	EXPECT(second.read() == scaled(values, 5, 3));
	HIP(hipMemcpyPeer(first.at, 0, second.at, 1, count * 4));
	EXPECT(first.read() == scaled(values, 5, 3));
}

static void two_gpus_share_vram()
{
	const words values = pattern(256, 11);
	int direct;

	need_two_gpus();
	HIP(hipDeviceCanAccessPeer(&direct, 1, 0));
	if (!direct)
		throw skip{ "needs peer-to-peer DMA" };

	device_words first(values);

	HIP(hipSetDevice(1));
	HIP(hipDeviceEnablePeerAccess(0, 0));
	scale_add<<<1, 256>>>(first.at, 256, 3, 5);
	HIP(hipDeviceSynchronize());
	EXPECT(first.read() == scaled(values, 3, 5));
	HIP(hipDeviceDisablePeerAccess(0));
	HIP(hipSetDevice(0));
}

static void two_gpus_cooperate()
{
	need_two_gpus();
	need_pcie_atomics();

	uint32_t *cells = pinned_words(512), *seen = pinned_words(512);
	void *args[] = { &cells, &seen };
	two_launches launches((void *)exchange_across_grids, args, args);

	HIP(hipLaunchCooperativeKernelMultiDevice(launches.list, 2, 0));
	launches.finish();
	expect_exchanged(seen, 512);
	HIP(hipHostFree(cells));
	HIP(hipHostFree(seen));
}

static void second_gpu_wakes_a_sleeper()
{
	need_two_gpus();
	HIP(hipSetDevice(1));
	HIP(hipSetDeviceFlags(hipDeviceScheduleBlockingSync));
	blocking_wait_sleeps();
}

#include "hip_host.h"
#include "hip_sharing.h"
#include "hip_textures.h"

static std::vector<test> tests = {
	TEST(vector_add), TEST(device_memory), TEST(copies), TEST(memsets), TEST(pinned_memory),
	TEST(pitched_memory), TEST(memory_in_3d), TEST(graph), TEST(runtime_compilation),
	TEST(stream_ordered_allocation), TEST(virtual_memory),
	TEST(large_bar), TEST(registered_memory_is_replaced),
	TEST(registered_memory), TEST(large_registration), TEST(pinned_memory_is_ordinary),
	TEST(pinned_memory_across_fork), TEST(too_much_pinned_memory_is_refused),
	TEST(registered_pointer_is_the_same_on_the_gpu), TEST(registered_files),
	TEST(managed_memory),
	TEST(texture_1d), TEST(texture_2d), TEST(texture_3d), TEST(texture_layers),
	TEST(texture_pitched), TEST(texture_levels), TEST(texture_gather), TEST(texture_fetch),
	TEST(surface),
	TEST(streams), TEST(host_callback),
	TEST(event_timing), TEST(blocking_wait_sleeps), TEST(second_gpu_wakes_a_sleeper),
	TEST(host_threads), TEST(dynamic_shared_memory), TEST(scratch), TEST(recursion),
	/* From here on, HIP's listener for host calls polls, so no test may measure idleness. */
	TEST(device_printf), TEST(device_malloc), TEST(fork_then_exec), TEST(cooperative_launch),
	TEST(two_gpus_launch), TEST(two_gpus_share_vram), TEST(two_gpus_cooperate),
};

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "--export"))
		return export_for_ipc();
	/* It starts a second runtime. */
	if (argc > 1 || getenv("AQL_TEST_FULL"))
		tests.push_back(TEST(ipc));
	run_tests(tests, argc, argv);
}
