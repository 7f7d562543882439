// SPDX-License-Identifier: GPL-2.0-only
/* A client can make its own calls as slow as it likes. Nobody else waits for them. */
#include <glob.h>
#include <signal.h>
#include <sys/mman.h>

#include "clients.h"

#define PAGE_TABLES	16384
#define MAPPINGS	5000
#define READERS		6
/* How long the driver waits for the card. */
#define CARD_TIMEOUT	(5 * SEC)

DISRUPTIVE_FIXTURE(stall);

/* Each range needs a page table, and past memory.high each few of those cost seconds. */
static void bind_under_throttle(const char *pci, int *fd)
{
	static struct drm_aql_bind_op ops[PAGE_TABLES];
	struct gpu *gpu = device_open(pci);
	uint32_t buffer = gem_new(gpu, PAGE, DRM_AQL_PLACEMENT_VRAM);

	require(queue_works(queue_new(gpu, DRM_AQL_QUEUE_CHECKED)));
	for (size_t i = 0; i < ARRAY_SIZE(ops); i++)
		ops[i] = (struct drm_aql_bind_op){ DRM_AQL_BIND_MAP, 0, SPARE_ADDRESS + i * 2 * MIB,
						   PAGE, .handle = buffer };
	poke(*fd, gpu->fd);
	cgroup_enter("4M");
	vm_bind(gpu, ops, ARRAY_SIZE(ops));
}

TEST_F(stall, recovery_does_not_wait_for_a_throttled_bind)
{
	int *binders_fd = map_shared(sizeof(*binders_fd));
	char *dump = NULL, *text;
	pid_t binder;

	NEEDS_CGROUP();
	binder = spawn();
	if (!binder) {
		bind_under_throttle(self->pci, binders_fd);
		_exit(0);
	}
	ASSERT_TRUE(eventually(cgroup_number("memory.events", "\nhigh ") > 0));

	/* Nor does a monitor, beyond a moment. */
	text = read_text("/proc/%d/fdinfo/%d", binder, peek(*binders_fd));
	ASSERT_NE(NULL, text);
	EXPECT_EQ(1, count_matches(text, "\nbusy: "));
	free(text);

	force_recovery(self->gpu, ENGINE_RESET);
	EXPECT_TRUE(device_works(self->pci));
	ASSERT_TRUE(eventually((dump = coredump_take(self->pci))));
	EXPECT_EQ(1, count_matches(dump, "\naql-queue-"));
	EXPECT_EQ(1, count_matches(dump, "\nbusy: "));
	free(dump);

	kill(binder, SIGKILL);
	EXPECT_EQ(-SIGKILL, reap(binder));
	EXPECT_TRUE(cgroup_remove());
}

/* A resume parks an idle queue anew, under the scheduler's lock. */
static int64_t cheapest_resume(struct queue *queue)
{
	int64_t least = INT64_MAX;

	for (int i = 0; i < 20; i++) {
		int64_t start = cpu_time_ns(), spent;

		require_eq(0, queue_update(queue, DRM_AQL_UPDATE_RESUME));
		spent = cpu_time_ns() - start;
		least = spent < least ? spent : least;
	}
	require(!queue_is_resident(queue));
	return least;
}

TEST_F(stall, parking_does_not_visit_the_mappings_of_a_doorbell)
{
	struct drm_aql_queue_create first = { DRM_AQL_QUEUE_DIRECT, .ring_bytes = PAGE };
	struct queue *parked;
	int64_t usual;

	queue_prepare(self->gpu, &first);
	ASSERT_EQ(0, gpu_ioctl(self->gpu, DRM_IOCTL_AQL_QUEUE_CREATE, &first));
	do
		parked = queue_new(self->gpu, DRM_AQL_QUEUE_DIRECT);
	while (queue_is_resident(parked));
	usual = cheapest_resume(parked);

	for (int i = 0; i < MAPPINGS; i++)
		ASSERT_NE(MAP_FAILED, mmap(NULL, DRM_AQL_DOORBELL_BYTES, PROT_WRITE, MAP_SHARED,
					   self->gpu->fd, (off_t)first.doorbell_mmap_offset));
	EXPECT_GT(10 * usual, cheapest_resume(parked));
	EXPECT_TRUE(queue_works(parked));
}

/* The kernel could read such a signal only through registers, a word at a time. */
TEST_F(stall, scheduler_and_status_follow_no_pointer_into_vram)
{
	uint32_t hidden = gem_new(self->gpu, PAGE, DRM_AQL_PLACEMENT_VRAM);
	struct aql_amd_signal *never = signal_new(self->gpu, 1);
	struct emu_counters before;
	struct queue *waiting;

	ASSERT_EQ(0, vm_map(self->gpu, SPARE_ADDRESS, hidden, PAGE, DRM_AQL_MAP_WRITE));
	do
		waiting = queue_new(self->gpu, DRM_AQL_QUEUE_DIRECT);
	while (queue_is_resident(waiting));
	waiting->descriptor->queue_inactive_signal = SPARE_ADDRESS;

	before = emu_settle(self->pci);
	ASSERT_EQ(0, queue_send(waiting, barrier_on(never)));
	sleep_ns(4 * A_MOMENT);
	EXPECT_EQ(DRM_AQL_WAITS_FOR_SIGNAL, queue_status(waiting).waits_for);
	free(gpu_fdinfo(self->gpu));
	EXPECT_EQ(0, emu_since(self->pci, &before, "mmio_reads"));
}

TEST_F(stall, readers_of_a_silent_sensor_share_one_timeout)
{
	pid_t readers[READERS];
	char pattern[128];
	int64_t start;
	glob_t sensor;

	snprintf(pattern, sizeof(pattern), "/sys/bus/pci/devices/%s/hwmon/*/temp1_input", self->pci);
	ASSERT_EQ(0, glob(pattern, 0, NULL, &sensor));
	emu_request(self->pci, "inject smu_silent");
	for (int i = 0; i < READERS; i++) {
		readers[i] = spawn();
		if (!readers[i]) {
			free(read_text("%s", sensor.gl_pathv[0]));
			_exit(0);
		}
		ASSERT_TRUE(eventually(sleeps_in(readers[i], SYS_read)));
	}
	globfree(&sensor);

	start = now_ns();
	device_unbind(self->pci);
	EXPECT_GT(READERS / 2 * CARD_TIMEOUT, now_ns() - start);
	for (int i = 0; i < READERS; i++)
		EXPECT_EQ(0, reap(readers[i]));
}

TEST_HARNESS_MAIN
