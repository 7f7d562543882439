// SPDX-License-Identifier: MIT
/* aql_queue_finish(): waiting for, or polling, all of a queue's work. */
#include <string.h>

#include "queue.h"

#define FINISHING	"finishing the queue"

/* The last packet that the library appended. Its end is 0 if others have been reserved since. */
static struct queue_tail current_tail(struct aql_queue *queue)
{
	struct queue_tail tail;

	pthread_mutex_lock(&queue->tail_lock);
	tail = queue->tail;
	pthread_mutex_unlock(&queue->tail_lock);
	return tail.end == queue_write_index(queue) ? tail : (struct queue_tail){};
}

/*
 * Gives the outcome of the packets before @end, which seem to have @completed or not. A fault or a
 * stopped queue makes that appearance false, and only the driver knows of those.
 */
static int conclude(struct aql_queue *queue, uint64_t end, bool completed)
{
	struct drm_aql_vm_status vm;
	int error = aql_device_status(queue->device, &vm, sizeof(vm));

	if (error)
		return error;
	error = vm.state == DRM_AQL_VM_OK ? libaql_ring_check_progress(queue, end) : -EIO;
	if (!error && !completed)
		error = -ETIME;
	return error ? libaql_fail_ioctl(queue->device, queue->id, error, FINISHING) : 0;
}

/*
 * Tells from the last packet's own signal whether it has @completed, so that a poll needs no fence.
 * Returns false if the signal cannot tell: if other queues share it, or a packet was withdrawn.
 */
static bool read_tail_signal(struct aql_queue *queue, const struct queue_tail *tail,
			     bool *completed)
{
	struct completion completion;

	if (!tail->signal)
		return false;
	*completed = libaql_completion_has_settled(tail->signal, &completion);
	if (tail->amendments != queue_amendments(queue))
		return false;
	return *completed || (completion.queue_ids[0] == queue->id && !completion.queue_ids[1]);
}

/* Makes a fence the queue's last packet, unless another thread has just done so. */
static int append_fence(struct aql_queue *queue, int64_t deadline, struct queue_tail *tail)
{
	int error = libaql_queue_lock_with_room(queue, deadline);

	if (error)
		return error;
	if (!current_tail(queue).fence)
		error = libaql_fence_append(queue);
	*tail = queue->tail;
	return libaql_queue_unlock(queue, error);
}

static int await_fence(struct aql_queue *queue, const struct queue_tail *tail, int64_t deadline)
{
	struct aql_condition passed = {
		.signal = queue->fence_signal,
		.condition = DRM_AQL_CONDITION_LT,
		.value = COUNTDOWN_START - (int64_t)tail->fence + 1,
		.queue = queue,
	};
	int64_t began = 0;
	int error;

	/* The driver limits a signal's waiters. Threads beyond that nap until there is a place. */
	while ((error = aql_wait_all(&passed, 1, deadline)) == -ENOSPC) {
		bool completed = libaql_fence_has_passed(queue, tail->fence);
		int64_t now = aql_deadline(0);

		if (completed || now >= deadline)
			return conclude(queue, tail->end, completed);
		began = began ?: now;
		libaql_nap(now - began);
	}
	return error;
}

/* Sets *@end to the index before which all packets have completed. */
static int await_all(struct aql_queue *queue, int64_t deadline, uint64_t *end)
{
	struct queue_tail tail = current_tail(queue);
	bool completed;
	int error = 0;

	*end = tail.end;
	if (!queue_write_index(queue))
		return conclude(queue, 0, true);
	if (!deadline && read_tail_signal(queue, &tail, &completed))
		return conclude(queue, tail.end, completed);
	if (!tail.fence)
		error = append_fence(queue, deadline, &tail);
	*end = tail.end;
	return error ?: await_fence(queue, &tail, deadline);
}

/* Adds to the error text the kernels of the packets that were in flight at the fault. */
static void name_kernels_in_flight(struct aql_queue *queue)
{
	struct drm_aql_queue_status status = { .queue_id = queue->id };
	struct aql_device *device = queue->device;
	struct name_list names = {};
	const char *previous = NULL;

	if (libaql_ioctl(device, DRM_IOCTL_AQL_QUEUE_STATUS, &status))
		return;
	pthread_mutex_lock(&device->lock);
	for (uint64_t i = status.oldest_index; device->kernel_name && i <= status.read_index; i++) {
		/* A slot keeps its packet's body until the ring has come round. */
		bool intact = i < status.write_index && status.write_index - i <= queue->slots;
		uint64_t object = aql_queue_slot(queue, i)->dispatch.kernel_object;
		const char *name = intact ? device->kernel_name(device, object) : NULL;

		if (name && name != previous)
			libaql_name_list_add(&names, name, strlen(name));
		previous = name ?: previous;
	}
	pthread_mutex_unlock(&device->lock);
	if (names.length)
		libaql_set_error("%s; kernels: %s", aql_error(), names.text);
}

int aql_queue_finish(struct aql_queue *queue, int64_t deadline)
{
	uint32_t skips = __atomic_load_n(&queue->skips, __ATOMIC_SEQ_CST);
	uint64_t end = 0;
	int error = libaql_check_process(queue->device) ?: await_all(queue, deadline, &end);

	if (error == -EIO)
		name_kernels_in_flight(queue);
	if (error)
		return error;
	if (skips != __atomic_load_n(&queue->skips, __ATOMIC_SEQ_CST))
		return libaql_fail(-ECANCELED, "a packet of queue %u was skipped during the wait",
				   queue->id);

	/* Give back outgrown and large scratch now, unless that means waiting for a producer. */
	if (!pthread_mutex_trylock(&queue->lock)) {
		libaql_scratch_trim(queue, end);
		pthread_mutex_unlock(&queue->lock);
	}
	return 0;
}
