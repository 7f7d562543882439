// SPDX-License-Identifier: GPL-2.0-only
/*
 * What an HSA program sees of errors, scratch and absent features. It runs under "aqlctl exec",
 * and each variant chooses the kind of queue as "--check" does.
 */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <time.h>

#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ext_image.h>

#include "kselftest_harness.h"

#define SLOTS		64
#define PATIENCE_S	100
#define MILLISECOND	1000000ULL
#define MIB		(1024L * 1024)

#define HSA(call)	ASSERT_EQ(HSA_STATUS_SUCCESS, call)
#define HSA_TEST(name)	TEST_F_TIMEOUT(hsa, name, 2 * PATIENCE_S)
#define HSA_ABORTS(name) __TEST_F_IMPL(hsa, name, SIGUSR1, 2 * PATIENCE_S)

#define UNMAPPED	((void *)0x123456000)

extern const char kernels[], kernels_end[];
asm(".pushsection .rodata\n"
    "kernels: .incbin \"hsa_kernels.hsaco\"\n"
    "kernels_end: .popsection");

FIXTURE(hsa) {
	hsa_agent_t gpu;
	hsa_region_t kernarg_region;
	hsa_region_t vram;
	hsa_executable_t executable;
	hsa_queue_t *queue;
	hsa_signal_t done;
	/* Starts at 1, and submit() leaves it alone. */
	hsa_signal_t spare;
	struct {
		uint32_t *total_pointer;
		uint32_t total;
	} *args;

	/* Leaves a page fault to ROCr, which aborts. */
	bool ignores_faults;
	/* Makes a callback sleep in ROCr, as one does that drains other work. */
	bool callback_waits;
	/* The completion signal of a kernel that is to fault. */
	hsa_signal_t faulting;
	int stderr_fd;
	/* Posted by a callback of the runtime's, which leaves the rest. */
	sem_t called_back;
	hsa_status_t queue_error;
	uint64_t fault_address;
	char printed_by_then[1024];
};

FIXTURE_VARIANT(hsa) {
	bool check;
};

FIXTURE_VARIANT_ADD(hsa, direct) { .check = false };
FIXTURE_VARIANT_ADD(hsa, checked) { .check = true };

/* Takes the last GPU, because the layer relays the wake-ups of all but the first. */
static hsa_status_t find_gpu(hsa_agent_t agent, void *gpu)
{
	hsa_device_type_t type;

	hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
	if (type == HSA_DEVICE_TYPE_GPU)
		*(hsa_agent_t *)gpu = agent;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t find_regions(hsa_region_t region, void *data)
{
	FIXTURE_DATA(hsa) *self = data;
	hsa_region_segment_t segment;
	uint32_t flags;

	hsa_region_get_info(region, HSA_REGION_INFO_SEGMENT, &segment);
	hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags);
	if (segment == HSA_REGION_SEGMENT_GLOBAL && flags & HSA_REGION_GLOBAL_FLAG_KERNARG)
		self->kernarg_region = region;
	else if (segment == HSA_REGION_SEGMENT_GLOBAL && !self->vram.handle)
		self->vram = region;
	return HSA_STATUS_SUCCESS;
}

/* Most programs abort in their callback, so the explanation has to be out before it. */
static void call_back(FIXTURE_DATA(hsa) *self)
{
	if (pread(self->stderr_fd, self->printed_by_then, sizeof(self->printed_by_then) - 1, 0) < 0)
		abort();
	/* Gives a wait that does not hold for the callback the time to show that. */
	usleep(100000);
	if (self->callback_waits)
		hsa_signal_wait_relaxed(self->spare, HSA_SIGNAL_CONDITION_EQ, 0, 300 * MILLISECOND,
					HSA_WAIT_STATE_BLOCKED);
	sem_post(&self->called_back);
}

static void on_queue_error(hsa_status_t status, hsa_queue_t *queue, void *data)
{
	FIXTURE_DATA(hsa) *self = data;

	self->queue_error = status;
	call_back(self);
}

static hsa_status_t on_system_event(const hsa_amd_event_t *event, void *data)
{
	FIXTURE_DATA(hsa) *self = data;

	if (event->event_type != HSA_AMD_GPU_MEMORY_FAULT_EVENT || self->ignores_faults)
		return HSA_STATUS_ERROR;
	self->fault_address = event->memory_fault.virtual_address;
	/* If the driver ended the wave first, complete its signal as the card would have. */
	if (self->faulting.handle)
		hsa_signal_silent_store_screlease(self->faulting, 0);
	call_back(self);
	return HSA_STATUS_SUCCESS;
}

FIXTURE_SETUP(hsa)
{
	hsa_code_object_reader_t reader;

	setenv("AQL_KFD_CHECK", variant->check ? "1" : "0", 1);
	sem_init(&self->called_back, 0, 0);
	HSA(hsa_init());
	HSA(hsa_iterate_agents(find_gpu, &self->gpu));
	ASSERT_NE(0, self->gpu.handle);
	HSA(hsa_agent_iterate_regions(self->gpu, find_regions, self));
	HSA(hsa_amd_register_system_event_handler(on_system_event, self));
	HSA(hsa_queue_create(self->gpu, SLOTS, HSA_QUEUE_TYPE_SINGLE, on_queue_error, self, 0, 0,
			     &self->queue));
	HSA(hsa_signal_create(0, 0, NULL, &self->done));
	HSA(hsa_signal_create(1, 0, NULL, &self->spare));
	HSA(hsa_memory_allocate(self->kernarg_region, 4096, (void **)&self->args));
	self->args->total_pointer = &self->args->total;

	HSA(hsa_code_object_reader_create_from_memory(kernels, kernels_end - kernels, &reader));
	HSA(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
				      NULL, &self->executable));
	HSA(hsa_executable_load_agent_code_object(self->executable, self->gpu, reader, NULL, NULL));
	HSA(hsa_executable_freeze(self->executable, NULL));
}

/* Also after an error, the program can tidy up. */
FIXTURE_TEARDOWN(hsa)
{
	if (self->queue)
		EXPECT_EQ(HSA_STATUS_SUCCESS, hsa_queue_destroy(self->queue));
}

static hsa_kernel_dispatch_packet_t dispatch_of(FIXTURE_DATA(hsa) *self, const char *symbol_name)
{
	hsa_kernel_dispatch_packet_t packet = {
		.header = HSA_PACKET_TYPE_KERNEL_DISPATCH | 1 << HSA_PACKET_HEADER_BARRIER |
			  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
			  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE,
		.setup = 1,
		.workgroup_size_x = 1, .workgroup_size_y = 1, .workgroup_size_z = 1,
		.grid_size_x = 1, .grid_size_y = 1, .grid_size_z = 1,
		.kernarg_address = self->args,
		.completion_signal = self->done,
	};
	hsa_executable_symbol_t symbol;

	if (hsa_executable_get_symbol_by_name(self->executable, symbol_name, &self->gpu, &symbol))
		abort();
	hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
				       &packet.kernel_object);
	hsa_executable_symbol_get_info(symbol,
				       HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
				       &packet.private_segment_size);
	return packet;
}

static void submit(FIXTURE_DATA(hsa) *self, hsa_kernel_dispatch_packet_t packet, int times)
{
	while (times--) {
		uint64_t index = hsa_queue_add_write_index_relaxed(self->queue, 1);
		uint32_t *slot = (uint32_t *)self->queue->base_address + index % SLOTS * 16;

		while (index - hsa_queue_load_read_index_scacquire(self->queue) >= SLOTS)
			usleep(1000);
		hsa_signal_add_relaxed(self->done, 1);
		memcpy(slot + 1, &packet.workgroup_size_x, sizeof(packet) - sizeof(*slot));
		__atomic_store_n(slot, packet.header | packet.setup << 16, __ATOMIC_RELEASE);
		hsa_signal_store_screlease(self->queue->doorbell_signal, (hsa_signal_value_t)index);
	}
}

/* Waits until only @left packets are unfinished, and returns how many are. */
static hsa_signal_value_t finish(FIXTURE_DATA(hsa) *self, hsa_signal_value_t left)
{
	return hsa_signal_wait_scacquire(self->done, HSA_SIGNAL_CONDITION_EQ, left,
					 PATIENCE_S * 1000000000ULL, HSA_WAIT_STATE_BLOCKED);
}

/* The real stderr, while the test's goes to a file. */
static int saved_stderr;

/* Shows why the runtime has aborted, which would otherwise stay in that file. */
static void show_captured(int number)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): sendfile() is only a system call. */
	sendfile(saved_stderr, STDERR_FILENO, &(off_t){ 0 }, MIB);
}

/* Submits a packet that is to fail, and waits for a callback. Returns whether one came. */
static bool fail_with(FIXTURE_DATA(hsa) *self, hsa_kernel_dispatch_packet_t packet)
{
	const struct timespec deadline = { .tv_sec = time(NULL) + PATIENCE_S };
	bool called;

	saved_stderr = dup(STDERR_FILENO);
	signal(SIGABRT, show_captured);
	self->stderr_fd = memfd_create("stderr", 0);
	dup2(self->stderr_fd, STDERR_FILENO);
	submit(self, packet, 1);
	called = !sem_timedwait(&self->called_back, &deadline);
	signal(SIGABRT, SIG_DFL);
	dup2(saved_stderr, STDERR_FILENO);
	close(saved_stderr);
	ksft_print_msg("%.*s\n", (int)strcspn(self->printed_by_then, "\n"), self->printed_by_then);
	return called;
}

#define EXPECT_PRINTED(text) EXPECT_NE(NULL, strstr(self->printed_by_then, text))

HSA_TEST(bad_packet_is_explained)
{
	hsa_kernel_dispatch_packet_t packet = dispatch_of(self, "increment.kd");

	submit(self, packet, 70);
	packet.group_segment_size = 70000;
	ASSERT_TRUE(fail_with(self, packet));

	EXPECT_EQ(HSA_STATUS_ERROR_INVALID_ALLOCATION, self->queue_error);
	EXPECT_PRINTED("packet 70");
	EXPECT_PRINTED("group_segment_size");
	EXPECT_PRINTED("70000");
	EXPECT_PRINTED("65536");
	EXPECT_EQ(variant->check, !strstr(self->printed_by_then, "best effort"));
	EXPECT_EQ(1, finish(self, 1));
	EXPECT_EQ(70, self->args->total);
}

HSA_TEST(error_waits_for_earlier_scratch)
{
	hsa_kernel_dispatch_packet_t packet = dispatch_of(self, "sum_300.kd");

	submit(self, packet, 1);
	packet.workgroup_size_x = 2048;
	ASSERT_TRUE(fail_with(self, packet));

	EXPECT_EQ(HSA_STATUS_ERROR_INVALID_ARGUMENT, self->queue_error);
	EXPECT_PRINTED("workgroup_size");
	EXPECT_EQ(1, finish(self, 1));
	EXPECT_EQ(300 * 301 / 2, self->args->total);
}

/* The hardware checks no addresses, so only the validator can name the field. */
HSA_TEST(unmapped_arguments)
{
	hsa_kernel_dispatch_packet_t packet = dispatch_of(self, "increment.kd");

	packet.kernarg_address = UNMAPPED;
	ASSERT_TRUE(fail_with(self, packet));

	EXPECT_PRINTED("0x123456000");
	if (variant->check) {
		EXPECT_EQ(HSA_STATUS_ERROR_INVALID_ARGUMENT, self->queue_error);
		EXPECT_PRINTED("kernarg_address");
	} else {
		EXPECT_EQ(0x123456000, self->fault_address);
		EXPECT_PRINTED("page fault");
	}
}

HSA_TEST(trap_reaches_the_callback)
{
	ASSERT_TRUE(fail_with(self, dispatch_of(self, "trap.kd")));
	EXPECT_EQ(HSA_STATUS_ERROR_EXCEPTION, self->queue_error);
	EXPECT_PRINTED("ran into a trap");
}

HSA_TEST(illegal_instruction_reaches_the_callback)
{
	ASSERT_TRUE(fail_with(self, dispatch_of(self, "illegal.kd")));
	EXPECT_EQ(HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION, self->queue_error);
	EXPECT_PRINTED("illegal instruction");
}

/* Submits a kernel that faults. The card or on_system_event() then completes @signal. */
static void submit_fault(FIXTURE_DATA(hsa) *self, hsa_signal_t signal)
{
	hsa_kernel_dispatch_packet_t packet = dispatch_of(self, "increment.kd");

	self->args->total_pointer = UNMAPPED;
	self->faulting = signal;
	packet.completion_signal = signal;
	submit(self, packet, 1);
}

/* Returns whether the signal of submit_fault() completes in time. It is -1 if both did it. */
static bool await_fault(hsa_signal_t signal)
{
	return hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, 30000 * MILLISECOND,
					 HSA_WAIT_STATE_BLOCKED) < 1;
}

HSA_TEST(fault_is_handled_before_the_wait_returns)
{
	self->stderr_fd = memfd_create("stderr", 0);
	submit_fault(self, self->done);
	EXPECT_TRUE(await_fault(self->done));
	EXPECT_EQ(0, sem_trywait(&self->called_back));
	EXPECT_EQ((uintptr_t)UNMAPPED, self->fault_address);
}

HSA_TEST(handler_that_sleeps_has_not_returned)
{
	self->stderr_fd = memfd_create("stderr", 0);
	self->callback_waits = true;
	submit_fault(self, self->done);
	EXPECT_TRUE(await_fault(self->done));
	EXPECT_EQ(0, sem_trywait(&self->called_back));
}

static void *submit_fault_later(void *data)
{
	FIXTURE_DATA(hsa) *self = data;

	usleep(300000);
	submit_fault(self, self->spare);
	return NULL;
}

HSA_TEST(sleeper_wakes_after_a_handled_fault)
{
	const time_t start = time(NULL);
	pthread_t thread;

	self->stderr_fd = memfd_create("stderr", 0);
	ASSERT_EQ(0, pthread_create(&thread, NULL, submit_fault_later, self));
	EXPECT_TRUE(await_fault(self->spare));
	EXPECT_LT(time(NULL) - start, 25);
	pthread_join(thread, NULL);
}

static bool note_order(hsa_signal_value_t value, void *data)
{
	FIXTURE_DATA(hsa) *self = data;

	self->args->total = sem_trywait(&self->called_back) ? 1 : 2;
	return false;
}

HSA_TEST(fault_is_handled_before_the_signal_handler_runs)
{
	self->stderr_fd = memfd_create("stderr", 0);
	HSA(hsa_amd_signal_async_handler(self->spare, HSA_SIGNAL_CONDITION_EQ, 0, note_order, self));
	submit_fault(self, self->done);
	/* Unlike a wait, an exchange passes by the layer. */
	while (hsa_signal_cas_scacquire(self->done, 0, 0) > 0)
		usleep(1000);
	hsa_signal_store_screlease(self->spare, 0);
	while (!__atomic_load_n(&self->args->total, __ATOMIC_ACQUIRE))
		usleep(1000);
	EXPECT_EQ(2, self->args->total);
}

HSA_TEST(signal_handler_of_lost_work_never_runs)
{
	self->stderr_fd = memfd_create("stderr", 0);
	HSA(hsa_amd_signal_async_handler(self->spare, HSA_SIGNAL_CONDITION_LT, 1, note_order, self));
	submit_fault(self, self->spare);
	EXPECT_TRUE(await_fault(self->spare));
	usleep(500000);
	EXPECT_EQ(0, self->args->total);
}

/* The harness takes SIGABRT for a failed assertion, so an expected abort becomes SIGUSR1. */
static void on_abort(int number)
{
	raise(SIGUSR1);
}

/*
 * Each unhandled_fault test learns in its own way that a faulting kernel has ended, and then
 * claims success. It must be aborted first. fault.sh repeats these tests.
 */
static void submit_unhandled_fault(FIXTURE_DATA(hsa) *self)
{
	self->ignores_faults = true;
	/* ROCr prints a page of diagnostics before it aborts. */
	dup2(memfd_create("stderr", 0), STDERR_FILENO);
	signal(SIGABRT, on_abort);
	submit_fault(self, self->done);
}

/* Exits by a way that the layer cannot see, so that only the wait can have prevented it. */
static bool claim_success(hsa_signal_value_t value, void *unused)
{
	return syscall(SYS_exit_group, 0);
}

/* Waits with no call that the layer could see. */
static void poll_memory(FIXTURE_DATA(hsa) *self)
{
	const amd_signal_t *signal = (const amd_signal_t *)self->done.handle;

	while (signal->value)
		;
}

HSA_ABORTS(unhandled_fault_spinning_wait)
{
	submit_unhandled_fault(self);
	hsa_signal_wait_scacquire(self->done, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
				  HSA_WAIT_STATE_ACTIVE);
	claim_success(0, NULL);
}

HSA_ABORTS(unhandled_fault_sleeping_wait)
{
	submit_unhandled_fault(self);
	finish(self, 0);
	claim_success(0, NULL);
}

HSA_ABORTS(unhandled_fault_wait_any)
{
	hsa_signal_condition_t condition = HSA_SIGNAL_CONDITION_EQ;
	hsa_signal_value_t zero = 0;

	submit_unhandled_fault(self);
	hsa_amd_signal_wait_any(1, &self->done, &condition, &zero, UINT64_MAX,
				HSA_WAIT_STATE_ACTIVE, NULL);
	claim_success(0, NULL);
}

HSA_ABORTS(unhandled_fault_load)
{
	submit_unhandled_fault(self);
	while (hsa_signal_load_relaxed(self->done))
		;
	claim_success(0, NULL);
}

HSA_ABORTS(unhandled_fault_signal_handler)
{
	submit_unhandled_fault(self);
	if (!hsa_amd_signal_async_handler(self->done, HSA_SIGNAL_CONDITION_EQ, 0, claim_success,
					  NULL))
		pause();
}

HSA_ABORTS(unhandled_fault_exit)
{
	submit_unhandled_fault(self);
	poll_memory(self);
	exit(0);
}

HSA_ABORTS(unhandled_fault_immediate_exit)
{
	submit_unhandled_fault(self);
	poll_memory(self);
	_exit(0);
}

HSA_ABORTS(unhandled_fault_quick_exit)
{
	submit_unhandled_fault(self);
	poll_memory(self);
	quick_exit(0);
}

/* With no interrupts ROCr listens for no fault, so the layer itself has to end the program. */
HSA_ABORTS(fault_that_nobody_listens_for)
{
	HSA(hsa_queue_destroy(self->queue));
	HSA(hsa_shut_down());
	setenv("HSA_ENABLE_INTERRUPT", "0", 1);
	memset(self, 0, sizeof(*self));
	hsa_setup(_metadata, self, variant);
	submit_unhandled_fault(self);
	finish(self, 0);
	claim_success(0, NULL);
}

struct pool_check {
	hsa_agent_t cpu;
	int accessible;
};

static hsa_status_t store_to_pool(hsa_amd_memory_pool_t pool, void *data)
{
	hsa_amd_memory_pool_access_t access;
	struct pool_check *check = data;
	bool allocates;
	void *memory;

	hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED,
				     &allocates);
	hsa_amd_agent_memory_pool_get_info(check->cpu, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS,
					   &access);
	if (!allocates || access == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED)
		return HSA_STATUS_SUCCESS;
	if (hsa_amd_memory_pool_allocate(pool, 4096, 0, &memory) ||
	    hsa_amd_agents_allow_access(1, &check->cpu, NULL, memory))
		return HSA_STATUS_ERROR;
	*(volatile uint32_t *)memory = 1;
	check->accessible++;
	return hsa_amd_memory_pool_free(memory);
}

static hsa_status_t store_to_pools(hsa_agent_t agent, void *data)
{
	struct pool_check *check = data;

	/* The CPU is the first agent. */
	if (!check->cpu.handle)
		check->cpu = agent;
	return hsa_amd_agent_iterate_memory_pools(agent, store_to_pool, check);
}

/* From 6.4 on, ROCm's own code stores to VRAM if it is told that the CPU can. */
HSA_TEST(accessible_pools_take_a_cpu_store)
{
	struct pool_check check = {};

	HSA(hsa_iterate_agents(store_to_pools, &check));
	EXPECT_LT(0, check.accessible);
}

/* ROCr reads the stalled packet from its own ring, in a slot that has been used before. */
HSA_TEST(scratch_grows_after_the_ring_wraps)
{
	submit(self, dispatch_of(self, "increment.kd"), SLOTS + 5);
	submit(self, dispatch_of(self, "sum_10.kd"), 2 * SLOTS);
	submit(self, dispatch_of(self, "sum_300.kd"), 3);
	submit(self, dispatch_of(self, "increment.kd"), SLOTS);
	EXPECT_EQ(0, finish(self, 0));
	EXPECT_EQ(2 * SLOTS + 5 + 2 * SLOTS * 55 + 3 * (300 * 301 / 2), self->args->total);
}

HSA_TEST(priority_and_cu_mask)
{
	const uint32_t first_pair = 3;

	HSA(hsa_amd_queue_set_priority(self->queue, HSA_AMD_QUEUE_PRIORITY_HIGH));
	HSA(hsa_amd_queue_cu_set_mask(self->queue, 32, &first_pair));
	submit(self, dispatch_of(self, "increment.kd"), 3);
	EXPECT_EQ(0, finish(self, 0));
	EXPECT_EQ(3, self->args->total);
}

/* The size is padded to whole tiles. */
HSA_TEST(tiled_image_is_laid_out)
{
	const hsa_ext_image_descriptor_t image = {
		.geometry = HSA_EXT_IMAGE_GEOMETRY_2D,
		.width = 1000,
		.height = 1000,
		.format.channel_type = HSA_EXT_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8,
		.format.channel_order = HSA_EXT_IMAGE_CHANNEL_ORDER_RGBA,
	};
	hsa_ext_image_data_info_t layout;

	HSA(hsa_ext_image_data_get_info(self->gpu, &image, HSA_ACCESS_PERMISSION_RW, &layout));
	EXPECT_EQ(1024 * 1024 * 4, layout.size);
}

HSA_TEST(sharing_is_advertised)
{
	const hsa_system_info_t features[] = {
		HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED, HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED,
		HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED,
	};

	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		bool supported = false;

		HSA(hsa_system_get_info(features[i], &supported));
		EXPECT_TRUE(supported);
	}
}

static uint64_t access_to(void *page, hsa_agent_t gpu)
{
	hsa_amd_svm_attribute_pair_t query = { HSA_AMD_SVM_ATTRIB_ACCESS_QUERY, gpu.handle };

	return hsa_amd_svm_attributes_get(page, 4096, &query, 1) ? UINT64_MAX : query.attribute;
}

HSA_TEST(page_is_the_gpus_until_its_last_lock_goes)
{
	static char page[4096] __attribute__((aligned(4096)));
	void *device;

	HSA(hsa_amd_memory_lock(page, 64, NULL, 0, &device));
	HSA(hsa_amd_memory_lock(page + 64, 64, NULL, 0, &device));
	EXPECT_EQ(page + 64, device);
	HSA(hsa_amd_memory_unlock(page));
	EXPECT_EQ(HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE, access_to(page, self->gpu));
	HSA(hsa_amd_memory_unlock(page + 64));
	EXPECT_EQ(HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS, access_to(page, self->gpu));
}

HSA_TEST(runtime_starts_again)
{
	HSA(hsa_queue_destroy(self->queue));
	HSA(hsa_signal_destroy(self->done));
	HSA(hsa_signal_destroy(self->spare));
	HSA(hsa_shut_down());
	memset(self, 0, sizeof(*self));
	hsa_setup(_metadata, self, variant);
	submit(self, dispatch_of(self, "increment.kd"), 1);
	EXPECT_EQ(0, finish(self, 0));
	EXPECT_EQ(1, self->args->total);
}

TEST_HARNESS_MAIN
