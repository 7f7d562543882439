// SPDX-License-Identifier: MIT
#include <errno.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include <linux/kfd_ioctl.h>

#include "wake.h"

/* Room for an entry from each event, and as many again from events that were destroyed. */
#define RELAY_ENTRIES	(2 * KFD_SIGNAL_EVENT_LIMIT)

struct relay_ring {
	struct drm_aql_event_ring header;
	struct drm_aql_event events[RELAY_ENTRIES];
};

/* By GPU; the first needs none. */
static struct relay {
	struct relay_ring *ring;
	uint32_t id;
	uint64_t overflows;
} relays[MAX_GPUS];

static int relay_fd = -1;
/* Keeps the files' ids in step. */
static pthread_mutex_t create_lock = PTHREAD_MUTEX_INITIALIZER;

/* What a failure leaves behind goes with the file. */
static int create_relay(const struct gpu *gpu, struct relay *relay)
{
	struct drm_aql_event_ring_create ring = { .entries = RELAY_ENTRIES };
	int err = aql_alloc(gpu->device, sizeof(*relay->ring), AQL_MEMORY_SHARED, &relay->ring);

	if (err)
		return err;
	madvise(relay->ring, sizeof(*relay->ring), MADV_DONTFORK);
	ring.address = (uintptr_t)relay->ring;
	err = aql_ioctl(gpu->device, DRM_IOCTL_AQL_EVENT_RING_CREATE, &ring);
	relay->id = ring.ring_id;
	relay->overflows = 0;
	return err;
}

int wake_open_relay(void)
{
	for (unsigned int i = 1; i < gpu_count; i++) {
		int err = create_relay(&gpus[i], &relays[i]);

		if (err)
			return err;
	}
	relay_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	return relay_fd < 0 ? -errno : relay_fd;
}

bool wake_relay(void)
{
	bool complete = true;

	for (struct relay *relay = relays + 1; relay < relays + gpu_count; relay++) {
		struct drm_aql_event_ring *header = &relay->ring->header;
		uint64_t head = header->head, overflows;

		while (head != __atomic_load_n(&header->tail, __ATOMIC_ACQUIRE)) {
			struct drm_aql_event event = relay->ring->events[head % RELAY_ENTRIES];

			/* The kernel merges a later wake-up into the event until it sees this. */
			__atomic_store_n(&header->head, ++head, __ATOMIC_SEQ_CST);
			if (!event.result)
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

	return aql_ioctl(gpu->device, DRM_IOCTL_AQL_SIGNAL_ARM, &watch);
}

int wake_watch(const struct gpu *gpu, uint32_t id, int eventfd)
{
	return arm(gpu, id, eventfd, 0);
}

static void destroy(const struct gpu *gpu, uint32_t id)
{
	if (id)
		aql_ioctl(gpu->device, DRM_IOCTL_AQL_SIGNAL_DESTROY,
			  &(struct drm_aql_destroy){ .id = id });
}

/* Ids are cyclic, so files stay in step unless one has failed a call; that one catches up. */
static int create_in_step(uint64_t mailbox, uint32_t *ids)
{
	uint32_t highest = 1;

	for (unsigned int i = 0; i < gpu_count;) {
		struct drm_aql_signal_create create = { .mailbox_address = mailbox };
		int err;

		if (ids[i] >= highest) {
			i++;
			continue;
		}
		destroy(&gpus[i], ids[i]);
		err = aql_ioctl(gpus[i].device, DRM_IOCTL_AQL_SIGNAL_CREATE, &create);
		ids[i] = err ? 0 : create.signal_id;
		if (err)
			return err;
		if (ids[i] > highest) {
			highest = ids[i];
			i = 0;
		}
	}
	return 0;
}

int wake_create(uint64_t mailbox, uint32_t *id)
{
	uint32_t ids[MAX_GPUS] = {};
	int err;

	pthread_mutex_lock(&create_lock);
	err = create_in_step(mailbox, ids);
	pthread_mutex_unlock(&create_lock);

	for (unsigned int i = 1; i < gpu_count; i++)
		err = err ?: arm(&gpus[i], ids[i], relay_fd, relays[i].id);
	for (unsigned int i = 0; err && i < gpu_count; i++)
		destroy(&gpus[i], ids[i]);
	*id = ids[0];
	return err;
}

void wake_destroy(uint32_t id)
{
	for_each_gpu(gpu)
		destroy(gpu, id);
}

int wake_notify(uint32_t id)
{
	return aql_ioctl(gpus[0].device, DRM_IOCTL_AQL_SIGNAL_NOTIFY,
			 &(struct drm_aql_signal_notify){ .signal_id = id });
}

void wake_forget_all(void)
{
	if (relay_fd >= 0)
		close(relay_fd);
	relay_fd = -1;
	pthread_mutex_init(&create_lock, NULL);
}
