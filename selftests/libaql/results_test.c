// SPDX-License-Identifier: GPL-2.0-only
/* Uses of the library that must give the right result or be refused, never a wrong one. */
#include "libaql_test.h"

CONTEXT_FIXTURE(results, 0)

TEST_F(results, child_may_not_use_its_parents_device)
{
	struct aql_launch launch = launch_of(CONTEXT->module, "nothing", 1, 1, NULL);
	struct aql_signal *signal = new_signal(CONTEXT, 1);
	struct aql_queue_options options = { .flags = AQL_QUEUE_DIRECT };
	void *kept = new_memory(CONTEXT, PAGE), *memory;
	struct aql_queue *direct;
	uint64_t index;
	pid_t child;

	OK(aql_queue_create(CONTEXT->device, &options, &direct));
	child = spawn();
	if (!child) {
		require_eq(-EPERM, aql_alloc(CONTEXT->device, PAGE, 0, (void *)&memory));
		require(strstr(aql_error(), "opened before fork()"));
		require_eq(-EPERM, aql_free(CONTEXT->device, kept));
		require_eq(-EPERM, aql_launch(direct, &launch));
		require_eq(-EPERM, aql_queue_reserve(direct, 1, &index));
		require_eq(-EPERM, aql_queue_finish(direct, SOON));
		require_eq(-EPERM, aql_signal_store(signal, 0));
		require_eq(-EPERM, aql_signal_create(CONTEXT->device, 5, 0, &signal));
		aql_queue_destroy(direct);
		aql_signal_destroy(signal);
		aql_device_close(CONTEXT->device);

		require(context_open(CONTEXT, 0, 0));
		run(CONTEXT, launch_of(CONTEXT->module, "nothing", 1, 1, NULL));
		_exit(0);
	}
	ASSERT_EQ(0, reap(child));
	launch.done = signal;
	OK(aql_launch(direct, &launch));
	OK(aql_signal_wait(signal, NULL, SOON));
}

/* After a fork, mmap() hands out the same addresses on both sides. */
TEST_F(results, processes_on_one_descriptor_get_their_own_addresses)
{
	enum { BUFFERS = 40 };
	uint32_t *allocated = map_shared(PAGE), *counters[BUFFERS];
	pid_t child = spawn();

	if (!child) {
		struct context own = {};

		OK(aql_device_open_fd(aql_device_fd(CONTEXT->device), &own.device));
		require(eventually(peek(*allocated)));
		for (int i = 0; i < BUFFERS; i++)
			new_memory(&own, PAGE);
		_exit(0);
	}
	for (int i = 0; i < BUFFERS; i++)
		counters[i] = new_memory(CONTEXT, PAGE);
	poke(*allocated, 1);
	ASSERT_EQ(0, reap(child));
	for (int i = 0; i < BUFFERS; i++) {
		run(CONTEXT, launch_of(CONTEXT->module, "count", 1, 1, ARGS(&counters[i])));
		ASSERT_EQ(1U, *counters[i]);
	}
}

TEST_F(results, close_frees_vram_though_the_file_stays_open)
{
	uint64_t before = vram_free(CONTEXT);
	struct aql_device *device;
	void *memory;
	int copy;

	OK(aql_device_open(0, &device));
	OK(aql_alloc(device, 32 * MIB, AQL_MEMORY_GPU_ONLY, (void *)&memory));
	copy = dup(aql_device_fd(device));
	aql_device_close(device);
	EXPECT_TRUE(eventually(vram_free(CONTEXT) + MIB > before));
	close(copy);
}

/* Returns what read_answer writes: the variable, the constructors run, the destructors run. */
static const uint32_t *read_answer(const struct context *context, struct aql_module *module)
{
	static uint32_t words[3];
	void *out;

	OK(aql_pin(context->device, words, sizeof(words), 0, (void *)&out));
	run(context, launch_of(module, "read_answer", 1, 1, ARGS(&out)));
	return words;
}

TEST_F(results, constructors_and_destructors_run_once)
{
	struct aql_module *module = load(CONTEXT->device, "lifetime");
	const uint32_t *words = read_answer(CONTEXT, module);
	const struct aql_kernel *kernel;

	EXPECT_EQ(42U, words[0]);
	EXPECT_EQ(2U, words[1]);
	EXPECT_EQ(0U, words[2]);
	FAILS(aql_module_kernel(module, "amdgcn.device.init", &kernel), EINVAL, "only the loader");
	aql_module_unload(module);
	EXPECT_EQ(1U, words[2]);

	/* The same code, as the second translation unit of three. */
	EXPECT_EQ(42U, read_answer(CONTEXT, load(CONTEXT->device, "fatbin"))[0]);
	aql_device_close(CONTEXT->device);
	CONTEXT->device = NULL;
	EXPECT_EQ(2U, words[2]);
}

TEST_F(results, static_variable_does_not_shadow_a_global)
{
	struct aql_module *module = load(CONTEXT->device, "names");
	uint32_t *variable;

	OK(aql_module_global(module, "shadowed", (void *)&variable, NULL));
	EXPECT_EQ(1U, *variable);
	FAILS(aql_module_global(module, "ambiguous", (void *)&variable, NULL), ENOTUNIQ, "several");
}

TEST_F(results, partial_group_of_a_uniform_kernel_is_refused)
{
	uint32_t *visits = new_memory(CONTEXT, PAGE), count = 1024;
	struct aql_launch loop = launch_of(load(CONTEXT->device, "opencl"), "stride_loop", 1000, 64,
					   ARGS(&visits, &count));

	FAILS(aql_launch(CONTEXT->queue, &loop), EINVAL, ".uniform_work_group_size");
	loop.grid.x = 960;
	run(CONTEXT, loop);
	for (uint32_t i = 0; i < count; i++)
		ASSERT_EQ(1U, visits[i]);
}

TEST_F(results, most_workgroups_are_enforced)
{
	struct aql_launch launch = launch_of(load(CONTEXT->device, "rules"), "few_groups", 40, 8,
					     NULL);

	FAILS(aql_launch(CONTEXT->queue, &launch), EINVAL, "at most 4 (.max_num_workgroups_x)");
	launch.grid = (struct aql_dim3)AQL_DIM3(32, 3);
	FAILS(aql_launch(CONTEXT->queue, &launch), EINVAL, "at most 2 (.max_num_workgroups_y)");
	launch.grid.y = 2;
	run(CONTEXT, launch);
}

TEST_F(results, arguments_get_the_alignment_that_they_ask_for)
{
	uint64_t *out = new_memory(CONTEXT, PAGE);
	uint8_t *kernarg = new_memory(CONTEXT, PAGE);
	uint32_t value[128] = { 7 };
	struct aql_launch launch = launch_of(load(CONTEXT->device, "rules"), "over_aligned", 1, 1,
					     ARGS(&out, value));
	union aql_packet packet;

	run(CONTEXT, launch_of(CONTEXT->module, "count", 1, 1, ARGS(&out)));
	for (int i = 0; i < 3; i++) {
		run(CONTEXT, launch);
		EXPECT_EQ(0U, out[0] % sizeof(value));
		EXPECT_EQ(7U, out[1]);
		run(CONTEXT, launch_of(CONTEXT->module, "count", 1, 1, ARGS(&out)));
	}
	FAILS(aql_packet_build(CONTEXT->queue, &launch, kernarg + 16, &packet), EINVAL,
	      "aligned to 512 (.kernarg_segment_align)");
}

TEST_F(results, axes_that_are_left_out_count_as_one)
{
	uint32_t (*ids)[10] = new_memory(CONTEXT, PAGE);
	struct aql_launch launch = {
		.kernel = kernel_of(CONTEXT->module, "ids"),
		.grid = { .x = 64 },
		.group = { .x = 64 },
		.args = ARGS(&ids),
	};

	run(CONTEXT, launch);
	EXPECT_EQ(63U, ids[63][1]);
	EXPECT_EQ(0U, ids[64][0]);
	launch.grid.x = 65;
	launch.group = (struct aql_dim3)AQL_DIM3(64);
	run(CONTEXT, launch);
	EXPECT_EQ(64U, ids[64][1]);
	launch.grid.x = 0;
	FAILS(aql_launch(CONTEXT->queue, &launch), EINVAL, "grid.x is 0 or was left out");
}

TEST_F(results, zeroed_grid_launch_has_system_fences)
{
	union aql_packet *seen = new_memory(CONTEXT, sizeof(*seen));
	struct aql_grid_launch grid = {
		.grid_dim = AQL_DIM3(1),
		.group_dim = AQL_DIM3(1),
		.queue = CONTEXT->queue,
	};

	OK(aql_grid_launch(&grid, kernel_of(CONTEXT->module, "copy_packet"), ARGS(&seen)));
	OK(aql_queue_finish(CONTEXT->queue, SOON));
	EXPECT_EQ(aql_header(AQL_PACKET_DISPATCH, true, AQL_FENCE_SYSTEM, AQL_FENCE_SYSTEM),
		  seen->header);
}

/* Counts the flushes of the card's host data path that a launch, a raw packet and a store cause. */
static uint64_t flushes_in_three_calls(const struct context *context, const char *pci)
{
	struct aql_launch launch = launch_of(context->module, "nothing", 1, 1, NULL);
	union aql_packet packet = packet_of(context, launch);
	struct aql_signal *signal = new_signal(context, 1);
	struct emu_counters before;

	run(context, launch);
	before = emu_settle(pci);
	OK(aql_launch(context->queue, &launch));
	OK(aql_queue_submit(context->queue, &packet, 1));
	OK(aql_signal_store(signal, 0));
	emu_settle(pci);
	return emu_since(pci, &before, "hdp_flushes");
}

/* The emulator's kernels see the CPU's writes at once, so this looks for the flush itself. */
TEST_F(results, cpu_writes_to_vram_are_flushed)
{
	void *memory;
	char pci[16];

	pci_name_of(CONTEXT, pci, sizeof(pci));
	NEEDS(emu_present(pci), "the emulator's control channel");
	OK(aql_alloc(CONTEXT->device, PAGE, AQL_MEMORY_GPU_ONLY, (void *)&memory));
	EXPECT_EQ(0U, flushes_in_three_calls(CONTEXT, pci));
	OK(aql_alloc(CONTEXT->device, PAGE, AQL_MEMORY_VRAM, (void *)&memory));
	EXPECT_EQ(3U, flushes_in_three_calls(CONTEXT, pci));
	OK(aql_free(CONTEXT->device, memory));
	EXPECT_EQ(0U, flushes_in_three_calls(CONTEXT, pci));
	OK(aql_module_global(CONTEXT->module, "total", (void *)&memory, NULL));
	EXPECT_EQ(3U, flushes_in_three_calls(CONTEXT, pci));
}

TEST_HARNESS_MAIN
