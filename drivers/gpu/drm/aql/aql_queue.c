// SPDX-License-Identifier: GPL-2.0-only
/* The life of a queue: creation, settings and destruction. */

#include <linux/bitmap.h>
#include <linux/capability.h>

#include "aql_check.h"
#include "aql_compat.h"
#include "aql_device.h"
#include "aql_forward.h"
#include "aql_inspect.h"
#include "aql_queue.h"
#include "aql_reject.h"
#include "aql_trace.h"

#define AQL_UPDATE_ACTIONS	(DRM_AQL_UPDATE_PAUSE | DRM_AQL_UPDATE_RESUME | DRM_AQL_UPDATE_SKIP)
#define AQL_UPDATE_SETTINGS \
	(DRM_AQL_UPDATE_PRIORITY | DRM_AQL_UPDATE_CU_MASK | DRM_AQL_UPDATE_DEADLINE)

static_assert(DRM_AQL_CU_MASK_WORDS == AQL_CU_MASK_WORDS);

static struct aql_queue *to_aql_queue(struct aql_entity *entity)
{
	return container_of(entity, struct aql_queue, entity);
}

static struct aql_progress aql_queue_probe(struct aql_entity *entity)
{
	return aql_inspect_progress(to_aql_queue(entity));
}

static void aql_queue_park(struct aql_entity *entity, bool parked)
{
	struct aql_queue *queue = to_aql_queue(entity);

	if (!aql_queue_traps(queue))
		aql_doorbell_listen(queue->queues->doorbell, parked);
}

static void aql_queue_stopped(struct aql_entity *entity, bool stopped)
{
	aql_reject_settle(to_aql_queue(entity), stopped);
}

static const struct aql_entity_ops aql_queue_ops = {
	.probe = aql_queue_probe,
	.park = aql_queue_park,
	.stopped = aql_queue_stopped,
};

void aql_queues_init(struct aql_queues *queues, struct aql_vm *vm, struct aql_signals *signals)
{
	queues->vm = vm;
	queues->signals = signals;
	aql_backings_init(&queues->backings, vm);
	INIT_WORK(&queues->refusal_work, aql_reject_work);
	init_rwsem(&queues->lock);
	xa_init_flags(&queues->ids, XA_FLAGS_ALLOC1 | XA_FLAGS_LOCK_IRQ | XA_FLAGS_ACCOUNT);
}

static int aql_queue_parse_priority(u32 priority, enum aql_hqd_priority *out)
{
	switch (priority) {
	case DRM_AQL_PRIORITY_LOW:
		*out = AQL_HQD_PRIORITY_LOW;
		return 0;
	case DRM_AQL_PRIORITY_NORMAL:
		*out = AQL_HQD_PRIORITY_NORMAL;
		return 0;
	case DRM_AQL_PRIORITY_HIGH:
		*out = AQL_HQD_PRIORITY_HIGH;
		return capable(CAP_SYS_NICE) ? 0 : -EACCES;
	default:
		return -EINVAL;
	}
}

/* Also undoes a creation that failed half way. */
static void aql_queue_free(struct aql_queue *queue)
{
	struct aql_queues *queues = queue->queues;

	if (!IS_ERR_OR_NULL(queue->backing))
		aql_backing_put(&queues->backings, queue->backing);
	aql_vm_unhold(queues->vm, &queue->descriptor);
	aql_vm_unhold(queues->vm, &queue->ring);
	bitmap_free(queue->marked);
	kfree(queue);
}

static int aql_queue_get_memory(struct aql_queue *queue, const struct drm_aql_queue_create *args)
{
	struct aql_queues *queues = queue->queues;
	int err;

	err = aql_vm_hold(queues->vm, args->ring_address, args->ring_bytes,
			  queue->checked ? 0 : DRM_AQL_MAP_EXECUTE, &queue->ring) ?:
	      aql_vm_hold(queues->vm, args->descriptor_address, sizeof(struct aql_amd_queue), 0,
			  &queue->descriptor);
	if (err)
		return err;
	if (aql_queue_read_index(queue) || aql_queue_write_index(queue))
		return -EINVAL;

	queue->backing = aql_backing_get(&queues->backings, queue->checked ? args->ring_bytes : 0);
	if (IS_ERR(queue->backing))
		return PTR_ERR(queue->backing);

	return queue->checked ? aql_forward_init(queue) : 0;
}

static int aql_queue_write_mqd(struct aql_queue *queue)
{
	struct aql_hqd_config *config = &queue->entity.config;
	struct aql_context *context = queue->entity.context;
	const struct aql_backing *backing = queue->backing;
	u64 shared = queue->descriptor.address;
	struct aql_access access;

	config->mqd = backing->mqd.extents->address;
	config->eop = backing->eop_address;
	config->ring_bytes = queue->ring.span.size;
	config->read_index = shared + offsetof(struct aql_amd_queue, read_dispatch_id);
	if (queue->checked) {
		config->ring = backing->copy_address + AQL_COPY_RING_OFFSET;
		config->write_index = backing->copy_address;
	} else {
		config->ring = queue->ring.address;
		config->write_index = shared + offsetof(struct aql_amd_queue, write_dispatch_id);
	}
	config->doorbell = aql_shared_doorbell_page ? U32_MAX :
			   aql_doorbell_bar_offset(queue->queues->doorbell, backing->slot,
						   queue->checked);
	memset(config->cu_mask, 0xff, sizeof(config->cu_mask));

	if (!aql_device_enter(context->adev, context->epoch, &access))
		return aql_device_error(context->adev);
	aql_mqd_init(context->adev->hw, config);
	aql_device_exit(context->adev, &access);
	return 0;
}

/* What the file's queues share is made when the first one needs it. */
static int aql_queues_prepare(struct aql_queues *queues, bool checked)
{
	struct aql_bo_owner *owner = queues->vm->owner;
	struct aql_doorbell *doorbell;

	lockdep_assert_held_write(&queues->lock);

	if (checked && !queues->descriptors) {
		queues->descriptors = aql_descriptor_cache_create();
		if (!queues->descriptors)
			return -ENOMEM;
	}

	if (!queues->doorbell) {
		doorbell = aql_doorbell_create(owner->adev, owner->file, owner->epoch,
					       aql_forward_trapped, queues);
		if (IS_ERR(doorbell))
			return PTR_ERR(doorbell);
		queues->doorbell = doorbell;
	}
	return 0;
}

static int aql_queue_publish(struct aql_queue *queue)
{
	struct aql_queues *queues = queue->queues;
	int err;

	/* Tested under the lock, so that aql_queues_kill() misses no queue. */
	err = aql_vm_error(queues->vm) ?: aql_queues_prepare(queues, queue->checked) ?:
	      aql_queue_write_mqd(queue);
	if (err)
		return err;

	err = xa_alloc_cyclic_irq(&queues->ids, &queue->entity.id, queue, xa_limit_32b,
				  &queues->next_id, GFP_KERNEL);
	if (err < 0)
		return err;

	err = aql_source_add(queues->signals, &queue->source, queue->entity.id);
	if (err)
		xa_erase_irq(&queues->ids, queue->entity.id);
	return err;
}

static void aql_queue_start(struct aql_queue *queue, struct drm_aql_queue_create *args)
{
	u32 *base_offset = aql_queue_field(queue, read_dispatch_id_field_base_byte_offset);

	*base_offset = offsetof(struct aql_amd_queue, read_dispatch_id);

	args->queue_id = queue->entity.id;
	args->doorbell_mmap_offset = aql_doorbell_mmap_offset(queue->queues->doorbell);
	args->doorbell_offset = aql_doorbell_user_offset(queue->backing->slot,
							 aql_queue_traps(queue));
	trace_aql_queue_create(aql_vm_pasid(queue->queues->vm), queue->entity.id);

	guard(mutex)(&queue->lock);
	aql_queue_apply_state(queue);
}

static int aql_queue_check_create(struct aql_queues *queues,
				  const struct drm_aql_queue_create *args)
{
	if ((args->mode != DRM_AQL_QUEUE_CHECKED && args->mode != DRM_AQL_QUEUE_DIRECT) ||
	    args->flags & ~DRM_AQL_QUEUE_STRICT || args->pad || !PAGE_ALIGNED(args->ring_address) ||
	    !IS_ALIGNED(args->descriptor_address, 64) || !is_power_of_2(args->ring_bytes) ||
	    args->ring_bytes < AQL_MIN_RING_BYTES)
		return -EINVAL;
	if (args->ring_bytes > AQL_MAX_RING_BYTES)
		return -E2BIG;
	if (args->error_signal && !aql_signal_exists(queues->signals, args->error_signal))
		return -ENOENT;
	return 0;
}

int aql_queue_create(struct aql_queues *queues, struct drm_aql_queue_create *args)
{
	enum aql_hqd_priority priority;
	struct aql_queue *queue;
	int err;

	err = aql_queue_check_create(queues, args) ?:
	      aql_queue_parse_priority(args->priority, &priority);
	if (err)
		return err;

	queue = kzalloc_obj(*queue, GFP_KERNEL_ACCOUNT);
	if (!queue)
		return -ENOMEM;

	queue->queues = queues;
	queue->checked = args->mode == DRM_AQL_QUEUE_CHECKED;
	queue->strict = args->flags & DRM_AQL_QUEUE_STRICT;
	queue->slots = args->ring_bytes / sizeof(union aql_packet);
	queue->error_signal = args->error_signal;
	queue->seen_at = ktime_get();
	mutex_init(&queue->lock);
	queue->entity.ops = &aql_queue_ops;
	queue->entity.context = &queues->vm->context;
	queue->entity.config.priority = priority;
	aql_entity_init(&queue->entity);

	err = aql_queue_get_memory(queue, args);
	if (err)
		goto err_free;

	down_write(&queues->lock);
	err = aql_queue_publish(queue);
	if (err)
		goto err_unlock;

	/* The file's other queues need not wait for the load. */
	downgrade_write(&queues->lock);
	aql_queue_start(queue, args);
	up_read(&queues->lock);
	return 0;

err_unlock:
	up_write(&queues->lock);
err_free:
	aql_queue_free(queue);
	return err;
}

static bool aql_cu_mask_valid(const u32 *mask, u32 compute_units)
{
	DECLARE_BITMAP(units, AQL_CU_MASK_WORDS * 32);
	int i;

	for (i = 0; i < AQL_CU_MASK_WORDS; i++)
		if ((mask[i] ^ mask[i] >> 1) & 0x55555555)
			return false;

	bitmap_from_arr32(units, mask, AQL_CU_MASK_WORDS * 32);
	return !bitmap_empty(units, min(compute_units, AQL_CU_MASK_WORDS * 32));
}

static int aql_queue_parse_update(struct aql_queues *queues,
				  const struct drm_aql_queue_update *args,
				  struct aql_entity_update *update, enum aql_hqd_priority *priority)
{
	if (args->flags & ~(AQL_UPDATE_ACTIONS | AQL_UPDATE_SETTINGS) ||
	    hweight32(args->flags & AQL_UPDATE_ACTIONS) > 1)
		return -EINVAL;

	if (args->flags & DRM_AQL_UPDATE_DEADLINE)
		update->deadline_ms = &args->deadline_ms;
	else if (args->deadline_ms)
		return -EINVAL;

	if (args->flags & DRM_AQL_UPDATE_CU_MASK) {
		if (!aql_cu_mask_valid(args->cu_mask, queues->vm->context.adev->info.compute_units))
			return -EINVAL;
		update->cu_mask = args->cu_mask;
	} else if (memchr_inv(args->cu_mask, 0, sizeof(args->cu_mask))) {
		return -EINVAL;
	}

	if (!(args->flags & DRM_AQL_UPDATE_PRIORITY))
		return args->priority ? -EINVAL : 0;
	update->priority = priority;
	return aql_queue_parse_priority(args->priority, priority);
}

int aql_queue_update(struct aql_queues *queues, const struct drm_aql_queue_update *args)
{
	struct aql_entity_update update = {};
	enum aql_hqd_priority priority;
	struct aql_queue *queue;
	int err;

	err = aql_queue_parse_update(queues, args, &update, &priority);
	if (err)
		return err;

	guard(rwsem_read)(&queues->lock);
	queue = aql_queue_find(queues, args->queue_id);
	if (!queue)
		return -ENOENT;

	guard(mutex)(&queue->lock);
	if (READ_ONCE(queue->entity.killed))
		return -EPIPE;
	if (args->flags & DRM_AQL_UPDATE_SKIP && !queue->rejected)
		return -EINVAL;

	if (args->flags & AQL_UPDATE_SETTINGS)
		aql_sched_update(&queue->entity, &update);
	if (!(args->flags & AQL_UPDATE_ACTIONS))
		return 0;

	if (args->flags & DRM_AQL_UPDATE_SKIP)
		aql_reject_blank_packet(queue);
	else
		queue->paused = args->flags & DRM_AQL_UPDATE_PAUSE;
	if (queue->rejected && !(args->flags & DRM_AQL_UPDATE_PAUSE)) {
		/* The hardware may have reported the same packet twice. */
		if (queue->rejection.by_hardware)
			WRITE_ONCE(queue->refusal, 0);
		WRITE_ONCE(queue->rejected, false);
	}

	aql_queue_apply_state(queue);
	if (queue->checked)
		aql_forward(queue);
	return 0;
}

/* For a closing, retired queue. It stays listed until it has stopped, for a dump to show. */
static void aql_queue_finish(struct aql_queue *queue)
{
	struct aql_queues *queues = queue->queues;
	u32 id = queue->entity.id;

	aql_sched_wait_retired(&queue->entity);

	scoped_guard(rwsem_write, &queues->lock)
		xa_erase_irq(&queues->ids, id);

	trace_aql_queue_destroy(aql_vm_pasid(queues->vm), id);
	aql_source_remove(&queue->source, id);
	aql_queue_free(queue);
}

int aql_queue_destroy(struct aql_queues *queues, u32 id)
{
	struct aql_queue *queue;

	scoped_guard(rwsem_write, &queues->lock) {
		queue = aql_queue_find(queues, id);
		if (!queue)
			return -ENOENT;
		queue->closing = true;
	}

	aql_sched_retire(&queue->entity, false);
	aql_sched_poke(queues->vm->context.adev);
	aql_queue_finish(queue);
	return 0;
}

static void aql_queues_retire(struct aql_queues *queues, bool at_once)
{
	struct aql_queue *queue;
	unsigned long id;

	guard(rwsem_read)(&queues->lock);
	xa_for_each(&queues->ids, id, queue)
		aql_sched_retire(&queue->entity, at_once);

	/* Only now, or one queue's HQD would go to the next. */
	if (!xa_empty(&queues->ids))
		aql_sched_poke(queues->vm->context.adev);
}

/* The file is lost, and a faulting wave does not stop by itself. */
void aql_queues_kill(struct aql_queues *queues)
{
	aql_queues_retire(queues, true);
}

/* No ioctl is running. All queues drain at once, against one deadline. */
void aql_queues_close(struct aql_queues *queues)
{
	struct aql_queue *queue;
	unsigned long id;

	aql_queues_retire(queues, false);
	xa_for_each(&queues->ids, id, queue)
		aql_queue_finish(queue);
}

/* The queues are closed, and no interrupt reaches the file. */
void aql_queues_fini(struct aql_queues *queues)
{
	cancel_work_sync(&queues->refusal_work);
	if (queues->doorbell)
		aql_doorbell_destroy(queues->doorbell);
	kvfree(queues->descriptors);
	aql_backings_fini(&queues->backings);
	xa_destroy(&queues->ids);
}

/* Changes a @field of the context's configuration, which takes a new VMID to apply. */
int aql_queues_set_trap(struct aql_queues *queues, u64 *field, u64 address)
{
	struct aql_context *context = &queues->vm->context;
	int err;

	if (!IS_ALIGNED(address, 256) || address >= AQL_VM_END)
		return -EINVAL;

	scoped_guard(rwsem_write, &queues->lock) {
		if (!xa_empty(&queues->ids))
			return -EBUSY;
		*field = address;
		err = aql_vmid_release(context);
	}

	if (err)
		aql_device_wait_halted(context->adev, context->epoch);
	return err ? aql_device_error(context->adev) : 0;
}
