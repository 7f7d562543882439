// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include <linux/kfd_ioctl.h>

#include "process.h"
#include "wake.h"

/* Room for an entry from each event, and as many again from events that were destroyed. */
#define RELAY_ENTRIES	(2 * KFD_SIGNAL_EVENT_LIMIT)

struct relay_ring {
	struct drm_aql_event_ring header;
	struct drm_aql_event events[RELAY_ENTRIES];
};

/* Creates the event ring that lists a GPU's wake-ups. Closing the file frees it. */
static int create_relay(const struct gpu *gpu, struct relay *relay)
{
	int err = aql_alloc(gpu->device, sizeof(*relay->ring), AQL_MEMORY_SHARED, &relay->ring);

	if (err)
		return err;
	madvise(relay->ring, sizeof(*relay->ring), MADV_DONTFORK);
	return aql_raw_event_ring_create(gpu->device, &relay->ring->header, RELAY_ENTRIES,
					 &relay->ring_id);
}

int wake_open_relay(void)
{
	for (unsigned int i = 1; i < process.gpu_count; i++) {
		int err = create_relay(&process.gpus[i], &process.wake.relays[i]);

		if (err)
			return err;
	}
	process.wake.fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	return process.wake.fd < 0 ? -errno : 0;
}

bool wake_relay(void)
{
	bool complete = true;

	for (unsigned int i = 1; i < process.gpu_count; i++) {
		struct relay *relay = &process.wake.relays[i];
		struct drm_aql_event_ring *header = &relay->ring->header;
		struct drm_aql_event event;
		uint64_t overflows;

		while (aql_raw_event_ring_read(header, RELAY_ENTRIES, &event, 1)) {
			/* A lost GPU's wake-ups carry an error, but their waiters must look too. */
			if (event.result != -EIDRM)
				wake_notify(event.signal_id);
		}
		overflows = __atomic_load_n(&header->overflows, __ATOMIC_ACQUIRE);
		complete &= overflows == relay->overflows;
		relay->overflows = overflows;
	}
	return complete;
}

static int arm(const struct gpu *gpu, uint32_t id, int eventfd, uint32_t event_ring)
{
	struct drm_aql_signal_arm watch = {
		.signal_id = id,
		.flags = DRM_AQL_ARM_PERSISTENT,
		.condition = DRM_AQL_CONDITION_CHANGED,
		.eventfd = eventfd,
		.event_ring = event_ring,
	};

	return aql_raw_watch_arm(gpu->device, &watch);
}

int wake_watch(const struct gpu *gpu, uint32_t id, int eventfd)
{
	return arm(gpu, id, eventfd, 0);
}

/* With *@id 0 the driver chooses the id. */
static int create(const struct gpu *gpu, uint64_t mailbox, uint32_t *id)
{
	struct drm_aql_signal_create args = {
		.mailbox_address = mailbox,
		.flags = *id ? DRM_AQL_SIGNAL_WITH_ID : 0,
		.signal_id = *id,
	};
	int err = aql_raw_signal_create(gpu->device, &args);

	if (!err)
		*id = args.signal_id;
	return err;
}

/* Destroys the signal on the first @count GPUs. The first goes last, as it hands out the ids. */
static void destroy(unsigned int count, uint32_t id)
{
	while (count--)
		aql_raw_signal_destroy(process.gpus[count].device, id);
}

int wake_create(uint64_t mailbox, uint32_t *id)
{
	unsigned int created = 0;
	int err = 0;

	*id = 0;
	while (!err && created < process.gpu_count) {
		err = create(&process.gpus[created], mailbox, id);
		if (!err)
			created++;
	}
	for (unsigned int i = 1; !err && i < process.gpu_count; i++)
		err = arm(&process.gpus[i], *id, process.wake.fd, process.wake.relays[i].ring_id);
	if (err)
		destroy(created, *id);
	return err;
}

void wake_destroy(uint32_t id)
{
	destroy(process.gpu_count, id);
}

int wake_notify(uint32_t id)
{
	return aql_raw_signal_notify(process.gpus[0].device, id);
}
