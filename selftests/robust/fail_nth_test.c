// SPDX-License-Identifier: GPL-2.0-only
/* Fails each allocation of a good sequence in turn. The kernel's own checkers find the rest. */
#include <fcntl.h>
#include <glob.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "clients.h"
#include "fail_nth.h"

#define FIRMWARE_PATH	"/sys/module/firmware_class/parameters/path"

DISRUPTIVE_FIXTURE(fail_nth);

#define SHARED_BYTES	(3 * PAGE)
#define RING_ADDRESS	SPARE_ADDRESS
#define VRAM_ADDRESS	(SPARE_ADDRESS + 1024 * MIB)
#define IMPORT_ADDRESS	(VRAM_ADDRESS - PAGE)
#define PINNED_ADDRESS	(2 * SPARE_ADDRESS)

struct shared {
	union aql_packet ring[RING_SLOTS];
	struct aql_amd_queue descriptor;
	struct aql_amd_signal signal;
	struct drm_aql_event_ring events;
	struct drm_aql_event entries[4];
	uint64_t kernarg __attribute__((aligned(16)));
};

#define SHARED_ADDRESS(member)	(RING_ADDRESS + offsetof(struct shared, member))

/* What a sequence has to undo, however far it got. */
struct life {
	struct gpu gpu;
	struct shared *shared;
	char *doorbells;
	uint32_t signal_id;
};

/* A kernel for the sequence to copy, as the helpers that load one cannot cope with failure. */
struct program {
	struct aql_kernel_descriptor descriptor;
	char padding[256 - sizeof(struct aql_kernel_descriptor)];
	uint32_t code[64];
};

static struct program program __attribute__((aligned(PAGE)));
static union aql_packet nop_packet;
/* A second card if there is one, whose memory the sequence imports. */
static struct gpu *neighbour;

#define TRY(call)				\
	do {					\
		int err__ = (call);		\
		if (err__)			\
			return err__;		\
	} while (0)

static int map_into(void *pointer, size_t size, int fd, uint64_t offset)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);

	if (memory == MAP_FAILED)
		return -errno;
	memcpy(pointer, (void *)&memory, sizeof(memory));
	return 0;
}

static int use_memory(struct life *life)
{
	struct drm_aql_gem_create shared = { SHARED_BYTES, .placement = DRM_AQL_PLACEMENT_SYSTEM };
	struct drm_aql_gem_create vram = { 4 * MIB, .placement = DRM_AQL_PLACEMENT_VRAM };
	struct drm_aql_memory_info memory;
	struct gpu *gpu = &life->gpu;
	uint32_t pinned;

	TRY(gpu_query(gpu, DRM_AQL_QUERY_MEMORY, &memory, sizeof(memory)));
	TRY(gpu_ioctl(gpu, DRM_IOCTL_AQL_GEM_CREATE, &shared));
	TRY(map_into((void *)&life->shared, SHARED_BYTES, gpu->fd, shared.mmap_offset));
	TRY(vm_map(gpu, RING_ADDRESS, shared.handle, SHARED_BYTES,
		   MAP_SHARED_MEMORY | DRM_AQL_MAP_EXECUTE));
	TRY(gem_userptr(gpu, &program, PAGE, 0, &pinned));
	TRY(vm_map(gpu, PINNED_ADDRESS, pinned, PAGE, DRM_AQL_MAP_EXECUTE));
	TRY(gpu_ioctl(gpu, DRM_IOCTL_AQL_GEM_CREATE, &vram));
	TRY(vm_map(gpu, VRAM_ADDRESS, vram.handle, vram.size, DRM_AQL_MAP_WRITE));
	/* This cuts a mapping and a large page in two. */
	TRY(vm_unmap(gpu, VRAM_ADDRESS + PAGE, PAGE));
	TRY(vm_bind(gpu, &(struct drm_aql_bind_op){ .type = DRM_AQL_BIND_SYNC_CODE }, 1));
	return gem_close(gpu, vram.handle);
}

/* Imports a buffer whose handle is closed, which makes it a new one even to its own file. */
static int share_memory(const struct gpu *owner, const struct gpu *importer, uint32_t placement)
{
	struct drm_aql_gem_create create = { PAGE, .placement = placement };
	int next_fd = dup(owner->fd), fd, err;
	uint32_t handle;

	close(next_fd);
	TRY(gpu_ioctl(owner, DRM_IOCTL_AQL_GEM_CREATE, &create));
	err = gem_export(owner, create.handle, &fd);
	/* If DRM cannot write the result back, the new descriptor is open all the same. */
	if (err == -EFAULT)
		close(next_fd);
	/* This reads its argument from user space, which can fail too. */
	while (gem_close(owner, create.handle) == -EFAULT)
		;
	if (err)
		return err;

	err = gem_import(importer, fd, &handle);
	close(fd);
	return err ?: vm_map(importer, IMPORT_ADDRESS, handle, PAGE, 0);
}

/* Makes a mirror, cuts it by new flags, and ends it. */
static int use_mirror(const struct gpu *gpu)
{
	static char memory[3 * PAGE] __attribute__((aligned(PAGE)));

	TRY(vm_mirror(gpu, memory, sizeof(memory), DRM_AQL_MAP_WRITE));
	TRY(vm_mirror(gpu, memory + PAGE, PAGE, 0));
	return gpu_call(gpu, VM_MIRROR, vm_mirror, address_of(memory), sizeof(memory),
			.flags = DRM_AQL_MIRROR_END);
}

static int use_signals(struct life *life, int eventfd)
{
	struct drm_aql_signal_create signal = { .address = SHARED_ADDRESS(signal) };
	struct drm_aql_event_ring_create ring = { SHARED_ADDRESS(events), .entries = 4 };
	struct gpu *gpu = &life->gpu;

	TRY(gpu_ioctl(gpu, DRM_IOCTL_AQL_SIGNAL_CREATE, &signal));
	life->signal_id = signal.signal_id;
	TRY(gpu_set_param(gpu, DRM_AQL_VM_ERROR_SIGNAL, signal.signal_id));
	TRY(gpu_ioctl(gpu, DRM_IOCTL_AQL_EVENT_RING_CREATE, &ring));
	TRY(gpu_call(gpu, SIGNAL_ARM, signal_arm, .signal_id = signal.signal_id, .eventfd = eventfd,
		     .flags = DRM_AQL_ARM_PERSISTENT, .event_ring = ring.ring_id));
	return signal_notify(gpu, signal.signal_id);
}

static int use_queue(struct life *life, uint32_t mode)
{
	struct drm_aql_queue_create create = {
		.mode = mode,
		.ring_address = RING_ADDRESS,
		.descriptor_address = SHARED_ADDRESS(descriptor),
		.ring_bytes = sizeof(life->shared->ring),
	};
	struct shared *shared = life->shared;
	struct gpu *gpu = &life->gpu;
	struct queue queue = { gpu, .slots = RING_SLOTS, .kicks = mode == DRM_AQL_QUEUE_CHECKED,
			       .ring = shared->ring, .descriptor = &shared->descriptor };
	union aql_packet packet = nop_packet;

	packet.dispatch.kernel_object = PINNED_ADDRESS;
	packet.dispatch.kernarg_address = SHARED_ADDRESS(kernarg);
	packet.dispatch.completion_signal = SHARED_ADDRESS(signal);
	shared->descriptor = (struct aql_amd_queue){ .queue_properties = AQL_QUEUE_PROPERTY_PTR64 };
	shared->signal.value = 1;
	for (int i = 0; i < RING_SLOTS; i++)
		shared->ring[i].header = AQL_PACKET_INVALID;

	TRY(gpu_ioctl(gpu, DRM_IOCTL_AQL_QUEUE_CREATE, &create));
	if (!life->doorbells)
		TRY(map_into((void *)&life->doorbells, DRM_AQL_DOORBELL_BYTES, gpu->fd,
			     create.doorbell_mmap_offset));
	queue.id = create.queue_id;
	queue.doorbell = (void *)(life->doorbells + create.doorbell_offset);

	TRY(queue_update(&queue, DRM_AQL_UPDATE_PAUSE));
	TRY(queue_ring(&queue, queue_push(&queue, packet)));
	TRY(queue_update(&queue, DRM_AQL_UPDATE_RESUME));
	TRY(queue_wait(&queue, &shared->signal));
	TRY(gpu_call(gpu, QUEUE_STATUS, queue_status, .queue_id = queue.id));
	return queue_destroy(&queue);
}

static int live(const char *node, int eventfd)
{
	struct life life = { .gpu.fd = open(node, O_RDWR | O_CLOEXEC) };
	int err;

	if (life.gpu.fd < 0)
		return -errno;
	err = use_memory(&life) ?: use_mirror(&life.gpu) ?: use_signals(&life, eventfd) ?:
	      share_memory(&life.gpu, &life.gpu, DRM_AQL_PLACEMENT_VRAM) ?:
	      share_memory(neighbour, &life.gpu, DRM_AQL_PLACEMENT_SYSTEM) ?:
	      use_queue(&life, DRM_AQL_QUEUE_CHECKED) ?: use_queue(&life, DRM_AQL_QUEUE_DIRECT) ?:
	      signal_destroy(&life.gpu, life.signal_id);

	while (life.doorbells && munmap(life.doorbells, DRM_AQL_DOORBELL_BYTES))
		require_eq(ENOMEM, errno);
	while (life.shared && munmap(life.shared, SHARED_BYTES))
		require_eq(ENOMEM, errno);
	close(life.gpu.fd);
	return err;
}

static void prepare_program(struct gpu *gpu)
{
	const struct aql_kernel_descriptor *nop = kernel_descriptor(gpu, "nop");

	nop_packet = dispatch(gpu, "nop");
	program.descriptor = *nop;
	program.descriptor.kernel_code_entry_byte_offset = offsetof(struct program, code);
	memcpy(program.code, (const char *)nop + nop->kernel_code_entry_byte_offset,
	       sizeof(program.code));
}

TEST_F_TIMEOUT(fail_nth, ioctls, HOURS)
{
	unsigned int nth = 0, refusals = 0;
	int eventfd = eventfd_new(), second_card;
	struct client *bystander;
	uint64_t vram_free;
	char node[64];
	bool failed;

	/* Opening this link opens the node anew. */
	snprintf(node, sizeof(node), "/proc/self/fd/%d", self->gpu->fd);
	prepare_program(self->gpu);
	second_card = gpu_open_node(1);
	neighbour = second_card < 0 ? self->gpu : gpu_from_fd(second_card);
	ASSERT_EQ(0, live(node, eventfd));
	NEEDS(allow_failures(), "a kernel with fault injection");
	allow_page_failures(true);
	bystander = client_start(self->pci);
	vram_free = gpu_memory(self->gpu).vram_free;

	do {
		int armed = arm(++nth), err = live(node, eventfd);

		failed = !disarm(armed);
		refusals += err != 0;
		/* Copies from and to user space are made to fail as well. */
		if (err && !(failed && (err == -ENOMEM || err == -EFAULT)))
			EXPECT_EQ(0, err)
				TH_LOG("with failure %u", nth);
		ASSERT_TRUE(eventually(gpu_memory(self->gpu).vram_free == vram_free))
			TH_LOG("with failure %u, which gave %d", nth, err);
	} while (failed);

	TH_LOG("%u failures, of which %u made a call fail", nth - 1, refusals);
	EXPECT_LT(20, refusals);
	client_finish(bystander);
	require_no_leak(NULL);
}

/* Else a third of the allocations are those of the guest's root file system. */
static void read_firmware_from_tmpfs(void)
{
	require(!system("mkdir -p /dev/shm/amdgpu && cd /lib/firmware/amdgpu && "
			"modinfo -F firmware \"$AQL_MODULE\" | while read -r name; do "
			"test ! -e ../$name || cp ../$name /dev/shm/amdgpu || exit; done"));
	require(write_text(FIRMWARE_PATH, "/dev/shm"));
}

/* The IRQ core carries on without a file of /proc/irq, and then warns when it removes it. */
static void spare_proc_entries(void)
{
	glob_t caches;

	require(!glob("/sys/kernel/slab/*/failslab", 0, NULL, &caches));
	for (char **cache = caches.gl_pathv; *cache; cache++)
		require(write_text(*cache, strstr(*cache, "/proc_dir_entry/") ? "0" : "1"));
	globfree(&caches);
	require(write_text(CACHE_FILTER, "Y"));
}

static bool has_render_node(const char *pci)
{
	struct gpu *gpu = device_open(pci);

	require(gpu || errno == ENOENT);
	if (gpu)
		gpu_close(gpu);
	return gpu;
}

/* Returns whether the card is bound. @left is what disarm() said. */
static bool bind_with_failure(const char *pci, unsigned int nth, unsigned int *left)
{
	int control = open("/sys/bus/pci/drivers/aql/bind", O_WRONLY | O_CLOEXEC), armed;
	bool bound;

	require(control >= 0);
	if (device_is_bound(pci))
		device_unbind(pci);
	armed = arm(nth);
	bound = write(control, pci, strlen(pci)) > 0;
	*left = disarm(armed);
	close(control);
	return bound;
}

/*
 * If Linux 7.3 cannot copy an option of DRM's mount, it leaks the context and the options before
 * that one. A leak of the mount itself would be the driver's.
 */
static bool is_huge_mounts_context(const char *object)
{
	return strstr(object, " drm_gem_huge_mnt_create+") &&
	       (strstr(object, " alloc_fs_context+") || strstr(object, " vfs_parse_fs_qstr+"));
}

/*
 * From the last allocation back to those of drm_dev_init(), which come before any of the driver's.
 * It cannot go further: the DRM core oopses if a minor's device cannot be allocated.
 * AQL_FAIL_FROM starts at that allocation.
 */
TEST_F_TIMEOUT(fail_nth, probe, HOURS)
{
	unsigned int left, failures = 0, refusals = 0, nodeless = 0;
	const unsigned int never = 1000000;
	bool in_drm_core = false;
	int log;

	NEEDS(allow_failures(), "a kernel with fault injection");
	/* Else each page of each firmware file is a case of its own. */
	allow_page_failures(false);
	spare_proc_entries();
	read_firmware_from_tmpfs();
	gpu_close(self->gpu);
	ASSERT_TRUE(bind_with_failure(self->pci, never, &left));
	TH_LOG("a probe makes %u allocations", never - left);
	log = log_follow();

	for (unsigned int nth = number_from_env("AQL_FAIL_FROM", never - left, never);
	     nth && !in_drm_core; nth--) {
		bool bound = bind_with_failure(self->pci, nth, &left);
		char *messages = log_read(log);

		in_drm_core = strstr(messages, "Cannot initialize graphics execution manager");
		EXPECT_FALSE(strstr(messages, "failed with error -12") &&
			     strstr(messages, "no fallback is left"))
			TH_LOG("failure %u is blamed on the card", nth);
		free(messages);
		failures += !left;
		refusals += !bound;
		/* The driver core carries on if it cannot allocate the name of a node in /dev. */
		if (bound && !has_render_node(self->pci)) {
			nodeless++;
			continue;
		}
		EXPECT_TRUE(bound ? device_works(self->pci) :
				    !left && !device_is_bus_master(self->pci))
			TH_LOG("with failure %u", nth);
	}

	TH_LOG("%u failures, of which %u made the probe fail", failures, refusals);
	EXPECT_LT(20, refusals);
	EXPECT_GT(10, nodeless);
	EXPECT_TRUE(write_text(FIRMWARE_PATH, "\n"));
	EXPECT_TRUE(bind_with_failure(self->pci, never, &left));
	require_no_leak(is_huge_mounts_context);
}

TEST_HARNESS_MAIN
