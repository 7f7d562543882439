// SPDX-License-Identifier: GPL-2.0-only
/* The status of queues: for the ioctl, and as text for fdinfo and dumps. */

#include <linux/delay.h>

#include <drm/drm_print.h>

#include <aql/validate.h>

#include "aql_forward.h"
#include "aql_inspect.h"
#include "aql_reject.h"
#include "aql_status.h"

/* Packets that a dump shows on either side of the read index. */
#define AQL_DUMPED_PACKETS	4

static u32 aql_status_state(const struct aql_queue *queue)
{
	if (aql_vm_error(queue->queues->vm))
		return DRM_AQL_QUEUE_LOST;
	if (READ_ONCE(queue->entity.killed))
		return DRM_AQL_QUEUE_HUNG;
	if (queue->rejected)
		return DRM_AQL_QUEUE_REJECTED;
	return queue->paused ? DRM_AQL_QUEUE_PAUSED : DRM_AQL_QUEUE_RUNNING;
}

static void aql_status_fill_wait(const struct aql_queue *queue, struct drm_aql_queue_status *status)
{
	union aql_packet packet;

	lockdep_assert_held(&queue->queues->vm->lock);

	status->oldest_index = aql_inspect_oldest(queue, status->read_index);
	if (status->read_index < aql_inspect_hardware_end(queue))
		aql_inspect_wait(queue, status->read_index, status);
	else if (!queue->checked || status->write_index <= queue->forwarded)
		status->waits_for = DRM_AQL_WAITS_FOR_WORK;
	else if (!aql_forward_fetch(queue, queue->forwarded, &packet))
		status->waits_for = DRM_AQL_WAITS_FOR_HEADER;
	else if (!queue->rejected)
		status->waits_for = DRM_AQL_WAITS_FOR_KICK;
}

static void aql_status_fill(struct aql_queue *queue, struct drm_aql_queue_status *status)
{
	const struct aql_rejection *rejection = &queue->rejection;
	ktime_t now = ktime_get();

	lockdep_assert_held(&queue->lock);

	*status = (struct drm_aql_queue_status){
		.queue_id = queue->entity.id,
		.state = aql_status_state(queue),
		.status = aql_entity_resident(&queue->entity) ? DRM_AQL_STATUS_RESIDENT : 0,
		.read_index = aql_queue_read_index(queue),
		.write_index = aql_queue_write_index(queue),
	};

	if (status->read_index != queue->seen_index) {
		queue->seen_index = status->read_index;
		queue->seen_at = now;
	}
	status->stalled_ns = now - queue->seen_at;
	aql_status_fill_wait(queue, status);

	if (queue->rejected) {
		status->status |= rejection->by_hardware ? DRM_AQL_STATUS_BEST_EFFORT : 0;
		status->rejected_index = rejection->index;
		status->violation = rejection->violation;
		memcpy(status->packet, &rejection->packet, sizeof(status->packet));
	}
}

int aql_status_get(struct aql_queues *queues, struct drm_aql_queue_status *args)
{
	struct aql_queue *queue;

	if (args->flags)
		return -EINVAL;

	guard(rwsem_read)(&queues->lock);
	queue = aql_queue_find(queues, args->queue_id);
	if (!queue)
		return -ENOENT;

	guard(mutex)(&queue->lock);
	aql_reject_unannounced(queue);

	guard(rwsem_read)(&queues->vm->lock);
	aql_status_fill(queue, args);

	/* A packet that was just seen to be complete may have faulted. */
	if (args->state != DRM_AQL_QUEUE_LOST && aql_vm_check_faults(queues->vm))
		aql_status_fill(queue, args);
	return 0;
}

static void aql_status_print_line(const struct aql_queue *queue,
				  const struct drm_aql_queue_status *s, struct drm_printer *p)
{
	static const char states[][9] = { "running", "paused", "rejected", "hung", "lost" };
	static const char priorities[][7] = { "low", "normal", "high" };
	static const char waits[][8] = { "nothing", "work", "header", "kick", "signal", "scratch" };

	drm_printf(p, "aql-queue-%u:\tmode=%s state=%s resident=%u priority=%s", s->queue_id,
		   queue->checked ? "checked" : "direct", states[s->state],
		   s->status & DRM_AQL_STATUS_RESIDENT, priorities[queue->entity.config.priority]);
	drm_printf(p, " read=%llu write=%llu stalled-ns=%llu", s->read_index, s->write_index,
		   s->stalled_ns);
	drm_printf(p, " waits-for=%s wait-address=0x%llx wait-value=%lld", waits[s->waits_for],
		   s->wait_address, s->wait_value);
	if (s->state == DRM_AQL_QUEUE_REJECTED)
		drm_printf(p, " index=%llu field=%s rule=%u value=%llu limit=%llu",
			   s->rejected_index, aql_field_name(s->violation.field), s->violation.rule,
			   s->violation.value, s->violation.limit);
	drm_puts(p, "\n");
}

static void aql_status_print_packets(const struct aql_queue *queue,
				     const struct drm_aql_queue_status *s, struct drm_printer *p)
{
	u64 before = min(s->read_index - s->oldest_index, AQL_DUMPED_PACKETS);
	u64 after = min(aql_inspect_hardware_end(queue) - s->read_index, AQL_DUMPED_PACKETS);
	u64 index = s->read_index - before, count = before + after;

	for (; count--; index++)
		drm_printf(p, "packet %llu: %64phN\n", index,
			   aql_queue_hardware_slot(queue, index));
}

void aql_status_print(struct aql_queues *queues, struct drm_printer *p)
{
	struct drm_aql_queue_status status;
	struct aql_queue *queue;
	unsigned long id;

	guard(rwsem_read)(&queues->lock);

	xa_for_each(&queues->ids, id, queue) {
		guard(mutex)(&queue->lock);
		guard(rwsem_read)(&queues->vm->lock);

		aql_status_fill(queue, &status);
		aql_status_print_line(queue, &status, p);
	}
}

static bool aql_status_try_dump_queue(struct aql_queue *queue, struct drm_printer *p)
{
	struct drm_aql_queue_status status;

	scoped_guard(mutex_try, &queue->lock) {
		scoped_guard(rwsem_read_try, &queue->queues->vm->lock) {
			aql_status_fill(queue, &status);
			aql_status_print_line(queue, &status, p);
			aql_status_print_packets(queue, &status, p);
			return true;
		}
	}
	return false;
}

/* Goes on from queue *@id, and leaves there the first whose locks were taken. */
static bool aql_status_try_dump(struct aql_queues *queues, struct drm_printer *p, unsigned long *id)
{
	struct aql_queue *queue;

	scoped_guard(rwsem_read_try, &queues->lock) {
		xa_for_each_start(&queues->ids, *id, queue, *id)
			if (!aql_status_try_dump_queue(queue, p))
				return false;
		return true;
	}
	return false;
}

/* For recovery, which waits for the file's locks only until @deadline. */
void aql_status_dump(struct aql_queues *queues, struct drm_printer *p, ktime_t deadline)
{
	unsigned long id = 0;

	while (!aql_status_try_dump(queues, p, &id)) {
		if (ktime_get() > deadline) {
			drm_puts(p, "busy: a call of this client hides its remaining queues\n");
			return;
		}
		fsleep(USEC_PER_MSEC);
	}
}
