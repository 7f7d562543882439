// SPDX-License-Identifier: GPL-2.0-only
/* The KFD layer with no ROCm above it. */
#include <dirent.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <linux/kfd_ioctl.h>

#include "kselftest_harness.h"

#define TOPOLOGY	"/sys/devices/virtual/kfd/kfd/topology/"
#define MAILBOX_BYTES	(KFD_SIGNAL_EVENT_LIMIT * sizeof(__u64))

/* 0 or the errno. */
#define KFD(request, args) (ioctl(self->kfd, AMDKFD_IOC_##request, args) ? errno : 0)

/* The layer's, and so null without it. */
int amdgpu_device_initialize(int fd, __u32 *major, __u32 *minor, void **device)
	__attribute__((weak));
int amdgpu_device_get_fd(void *device) __attribute__((weak));

static int count_entries(const char *path)
{
	DIR *directory = opendir(path);
	const struct dirent *entry;
	int count = 0;

	if (!directory)
		return -1;
	while ((entry = readdir(directory)))
		count += entry->d_name[0] != '.';
	closedir(directory);
	return count;
}

static long read_number(const char *path, const char *after)
{
	FILE *file = fopen(path, "r");
	char text[4096] = "";
	const char *found;

	if (!file)
		return -1;
	found = fread(text, 1, sizeof(text) - 1, file) ? strstr(text, after) : NULL;
	fclose(file);
	return found ? strtol(found + strlen(after), NULL, 10) : -1;
}

static int count_gpu_files(void)
{
	int count = 0;

	for (int fd = 0; fd < 64; fd++) {
		char path[32], target[64] = "";

		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
		if (readlink(path, target, sizeof(target) - 1) > 0 && strstr(target, "/dev/dri/"))
			count++;
	}
	return count;
}

TEST(other_programs_are_left_alone)
{
	struct kfd_ioctl_get_version_args version;
	const char *volatile null = NULL;
	struct stat file;
	char *mapping;
	int fd;

	umask(0);
	fd = open("/tmp", O_TMPFILE | O_RDWR, 0641);
	ASSERT_EQ(0, fstat(fd, &file));
	EXPECT_EQ(0641, file.st_mode & 0777);
	ASSERT_EQ(4, write(fd, "text", 4));
	mapping = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0);
	ASSERT_NE(MAP_FAILED, mapping);
	EXPECT_STREQ("text", mapping);
	EXPECT_EQ(-1, ioctl(fd, AMDKFD_IOC_GET_VERSION, &version));
	EXPECT_EQ(ENOTTY, errno);
	EXPECT_EQ(-1, open(null, O_RDONLY)); /* NOLINT(clang-analyzer-core.NonNullParamChecker) */
	EXPECT_EQ(EFAULT, errno);

	EXPECT_EQ(1, count_entries("/proc/self/task"));
	EXPECT_EQ(0, count_gpu_files());
}

TEST(child_of_a_topology_reader_shares_no_gpu)
{
	int status = -1;
	pid_t child;

	if (count_entries(TOPOLOGY "nodes") < 0)
		SKIP(return, "no GPU");
	ASSERT_LT(0, count_gpu_files());
	child = fork();
	if (!child)
		_exit(count_gpu_files());
	waitpid(child, &status, 0);
	EXPECT_EQ(0, status);
}

FIXTURE(layer) {
	int kfd;
	int render;
	__u32 gpu_ids[8];
	__u32 gpus;
	__u64 mailboxes;
};

static int allocate(FIXTURE_DATA(layer) *self, __u32 kind, __u64 size, __u64 *handle)
{
	void *address = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct kfd_ioctl_alloc_memory_of_gpu_args args = {
		.va_addr = (uintptr_t)address,
		.size = size,
		.gpu_id = self->gpu_ids[0],
		.flags = kind | KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE | KFD_IOC_ALLOC_MEM_FLAGS_COHERENT,
	};
	int err = KFD(ALLOC_MEMORY_OF_GPU, &args);

	if (!err && mmap(address, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
			 self->render, (off_t)args.mmap_offset) != address)
		return errno;
	*handle = args.handle;
	return err;
}

FIXTURE_SETUP(layer)
{
	struct kfd_ioctl_map_memory_to_gpu_args map = {};
	__u32 version;
	char path[128];
	void *device;

	self->kfd = open("/dev/kfd", O_RDWR);
	if (self->kfd < 0 && errno == ENODEV)
		SKIP(return, "no GPU");
	ASSERT_LE(0, self->kfd);

	self->gpus = count_entries(TOPOLOGY "nodes") - 1;
	ASSERT_LE(self->gpus, ARRAY_SIZE(self->gpu_ids));
	for (__u32 i = 0; i < self->gpus; i++) {
		snprintf(path, sizeof(path), TOPOLOGY "nodes/%u/gpu_id", i + 1);
		self->gpu_ids[i] = read_number(path, "");
	}
	snprintf(path, sizeof(path), "/dev/dri/renderD%ld",
		 read_number(TOPOLOGY "nodes/1/properties", "drm_render_minor "));
	self->render = open(path, O_RDWR);
	ASSERT_EQ(0, amdgpu_device_initialize(self->render, &version, &version, &device));
	close(self->render);
	self->render = amdgpu_device_get_fd(device);

	ASSERT_EQ(0, allocate(self, KFD_IOC_ALLOC_MEM_FLAGS_GTT, MAILBOX_BYTES, &self->mailboxes));
	map.handle = self->mailboxes;
	map.device_ids_array_ptr = (uintptr_t)self->gpu_ids;
	map.n_devices = self->gpus;
	ASSERT_EQ(0, KFD(MAP_MEMORY_TO_GPU, &map));
	ASSERT_EQ(self->gpus, map.n_success);
}

FIXTURE_TEARDOWN(layer)
{
}

/* Returns the id, or 0. */
static __u32 create_event(FIXTURE_DATA(layer) *self, bool auto_reset)
{
	struct kfd_ioctl_create_event_args args = {
		.event_page_offset = self->mailboxes, .auto_reset = auto_reset,
	};

	return KFD(CREATE_EVENT, &args) ? 0 : args.event_id;
}

static int wait_briefly(FIXTURE_DATA(layer) *self, struct kfd_event_data *events, __u32 count,
			bool all)
{
	struct kfd_ioctl_wait_events_args args = {
		.events_ptr = (uintptr_t)events,
		.num_events = count,
		.wait_for_all = all,
		.timeout = 5,
	};

	if (KFD(WAIT_EVENTS, &args))
		return errno;
	return args.wait_result == KFD_IOC_WAIT_RESULT_TIMEOUT ? ETIME : 0;
}

#define ON_EVENT(request, id) KFD(request, &(struct kfd_ioctl_set_event_args){ .event_id = (id) })

TEST_F(layer, events_have_ages)
{
	struct kfd_event_data first = { .signal_event_data.last_event_age = 1 }, second;

	first.event_id = create_event(self, true);
	second = first;
	EXPECT_EQ(ETIME, wait_briefly(self, &first, 1, true));
	EXPECT_EQ(0, ON_EVENT(SET_EVENT, first.event_id));
	EXPECT_EQ(0, ON_EVENT(SET_EVENT, first.event_id));
	EXPECT_EQ(0, wait_briefly(self, &first, 1, true));
	EXPECT_EQ(3, first.signal_event_data.last_event_age);
	EXPECT_EQ(ETIME, wait_briefly(self, &first, 1, true));
	/* One waiter takes nothing from another. */
	EXPECT_EQ(0, wait_briefly(self, &second, 1, true));
}

TEST_F(layer, events_are_set_and_reset)
{
	struct kfd_event_data events[] = {
		{ .event_id = create_event(self, true) }, { .event_id = create_event(self, false) },
	};
	struct kfd_event_data *automatic = &events[0], *manual = &events[1];

	EXPECT_EQ(0, ON_EVENT(SET_EVENT, manual->event_id));
	EXPECT_EQ(ETIME, wait_briefly(self, events, 2, true));
	EXPECT_EQ(0, wait_briefly(self, events, 2, false));
	EXPECT_EQ(0, ON_EVENT(SET_EVENT, automatic->event_id));
	EXPECT_EQ(0, wait_briefly(self, events, 2, true));
	EXPECT_EQ(ETIME, wait_briefly(self, automatic, 1, true));
	EXPECT_EQ(0, wait_briefly(self, manual, 1, true));
	EXPECT_EQ(0, ON_EVENT(RESET_EVENT, manual->event_id));
	EXPECT_EQ(ETIME, wait_briefly(self, manual, 1, true));
	EXPECT_EQ(0, ON_EVENT(DESTROY_EVENT, manual->event_id));
	EXPECT_EQ(EINVAL, wait_briefly(self, manual, 1, true));
}

TEST_F(layer, all_events_in_one_wait)
{
	static struct kfd_event_data events[KFD_SIGNAL_EVENT_LIMIT];
	const __u32 last = KFD_SIGNAL_EVENT_LIMIT - 1;

	for (__u32 i = 0; i <= last; i++) {
		events[i].event_id = create_event(self, true);
		ASSERT_NE(0, events[i].event_id);
	}
	EXPECT_EQ(0, create_event(self, true));
	EXPECT_EQ(ENOSPC, errno);
	EXPECT_EQ(ETIME, wait_briefly(self, events, last + 1, false));
	EXPECT_EQ(0, ON_EVENT(SET_EVENT, events[last].event_id));
	EXPECT_EQ(0, wait_briefly(self, events, last + 1, false));
	EXPECT_EQ(0, ON_EVENT(DESTROY_EVENT, events[7].event_id));
	EXPECT_NE(0, create_event(self, true));
}

TEST_F(layer, absent_features_are_refused)
{
	static const unsigned long requests[] = {
		AMDKFD_IOC_SVM, AMDKFD_IOC_EXPORT_DMABUF, AMDKFD_IOC_IMPORT_DMABUF,
		AMDKFD_IOC_GET_DMABUF_INFO, AMDKFD_IOC_DBG_TRAP, AMDKFD_IOC_RUNTIME_ENABLE,
		AMDKFD_IOC_CRIU_OP, AMDKFD_IOC_SMI_EVENTS, AMDKFD_IOC_GET_TILE_CONFIG,
	};
	struct kfd_ioctl_create_queue_args sdma = {
		.gpu_id = self->gpu_ids[0], .queue_type = KFD_IOC_QUEUE_TYPE_SDMA,
	};
	__u64 zeros[32] = {};

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		EXPECT_EQ(-1, ioctl(self->kfd, requests[i], zeros));
		EXPECT_EQ(EOPNOTSUPP, errno);
	}
	EXPECT_EQ(EOPNOTSUPP, KFD(CREATE_QUEUE, &sdma));
	EXPECT_EQ(EOPNOTSUPP, allocate(self, KFD_IOC_ALLOC_MEM_FLAGS_MMIO_REMAP, 4096, zeros));
	EXPECT_EQ(EPERM, KFD(SET_XNACK_MODE, &(int){ 1 }));
	EXPECT_EQ(EINVAL, KFD(FREE_MEMORY_OF_GPU, &(__u64){ 4096 }));
	EXPECT_EQ(EINVAL, KFD(DESTROY_QUEUE, &(__u64){ 99 }));
	EXPECT_EQ(-1, read_number(TOPOLOGY "nodes/99/gpu_id", ""));
}

TEST_F(layer, child_starts_afresh)
{
	struct kfd_event_data event = { .event_id = create_event(self, true) };
	int status = -1;
	pid_t child;

	ASSERT_EQ(self->gpus, count_gpu_files());
	child = fork();
	if (!child) {
		if (count_gpu_files() || ON_EVENT(SET_EVENT, event.event_id) != ENOTTY)
			_exit(1);
		layer_setup(_metadata, self, variant);
		_exit(ON_EVENT(SET_EVENT, create_event(self, true)));
	}
	waitpid(child, &status, 0);
	EXPECT_EQ(0, status);
	EXPECT_EQ(ETIME, wait_briefly(self, &event, 1, true));
}

int main(int argc, char **argv)
{
	char *again[argc + 4];

	if (amdgpu_device_initialize)
		return test_harness_run(argc, argv);
	if (getenv("LAYER_TEST_AGAIN"))
		ksft_exit_fail_msg("aqlctl exec has not loaded the layer\n");

	setenv("LAYER_TEST_AGAIN", "1", 1);
	again[0] = "aqlctl";
	again[1] = "exec";
	again[2] = "--";
	memcpy((void *)&again[3], (const void *)argv, (argc + 1) * sizeof(*argv));
	execvp(again[0], again);
	ksft_exit_fail_perror("aqlctl");
}
