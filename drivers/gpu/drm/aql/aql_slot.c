// SPDX-License-Identifier: GPL-2.0-only
/* Moves queues onto and off HQDs, as the scheduler decides. */

#include <linux/delay.h>
#include <linux/module.h>

#include "aql_slot.h"
#include "aql_trace.h"
#include "aql_vmid.h"

/* Reads of the HQD for which a queue that looks idle is expected to leave. */
#define AQL_QUICK_POLLS	4

bool aql_shared_doorbell_page;
module_param_named(shared_doorbell_page, aql_shared_doorbell_page, bool, 0444);
MODULE_PARM_DESC(shared_doorbell_page, "Use only the first doorbell page; every doorbell traps");

/* Finds the place of an entity that has no HQD: on its way to one, or off. */
void aql_slot_requeue(struct aql_sched *sched, struct aql_entity *entity)
{
	bool stop = entity->retired || entity->goal == AQL_GOAL_STOP;
	enum aql_place old = entity->place;

	lockdep_assert_held(&sched->lock);

	if (old == AQL_PLACE_PARKED)
		entity->ops->park(entity, false);

	list_del_init(&entity->link);
	if (!stop)
		list_add_tail(&entity->link, &sched->arriving);

	WRITE_ONCE(entity->place, stop ? AQL_PLACE_OFF : AQL_PLACE_WAITING);
	if (stop || old == AQL_PLACE_OFF)
		entity->ops->stopped(entity, stop);
}

/* Whether the entity may run now, if there is room for it. */
bool aql_slot_admits(struct aql_sched *sched, const struct aql_entity *entity)
{
	return !entity->context->stops && aql_handover_admits(sched, entity->context);
}

bool aql_slot_fits(struct aql_sched *sched, const struct aql_entity *entity)
{
	return aql_slots_usable(sched) && aql_slot_admits(sched, entity) && !aql_slots_full(sched) &&
	       entity->context->resident < AQL_MAX_RESIDENT_PER_FILE &&
	       aql_vmid_available(entity->context);
}

/* For an entity that fits. */
void aql_slot_load(struct aql_sched *sched, struct aql_entity *entity)
{
	struct aql_device *adev = sched->adev;
	struct aql_progress progress;
	int vmid;

	lockdep_assert_held(&sched->lock);

	vmid = aql_vmid_acquire(entity->context);
	if (vmid < 0) {
		aql_device_fail(adev, "an address space could not be bound");
		return;
	}

	if (entity->place == AQL_PLACE_PARKED)
		entity->ops->park(entity, false);
	list_del_init(&entity->link);

	aql_handover_claim(sched, entity->context);
	entity->hqd = ffz(sched->taken);
	__set_bit(entity->hqd, &sched->taken);
	sched->slots[entity->hqd] = entity;
	WRITE_ONCE(entity->context->resident, entity->context->resident + 1);
	WRITE_ONCE(entity->place, AQL_PLACE_LOADED);
	if (aql_shared_doorbell_page)
		WRITE_ONCE(entity->config.doorbell, entity->hqd * sizeof(u64));

	sched->changed_at = ktime_get();
	entity->loaded_at = sched->changed_at;
	entity->progress_at = sched->changed_at;
	entity->watched_index = entity->ops->probe(entity).read_index;
	entity->launched = false;

	trace_aql_queue_load(entity->context->config.pasid, entity->id);
	if (aql_hqd_load(adev->hw, entity->hqd, vmid, &entity->config)) {
		aql_device_fail(adev, "a queue could not be loaded");
		return;
	}

	/* The load should pick up doorbells that went nowhere, but that is only inferred. */
	progress = entity->ops->probe(entity);
	if (progress.activity != AQL_IDLE)
		aql_hw_ring_doorbell(adev->hw, entity->config.doorbell, progress.write_index - 1);
}

/* The HQD is known to be idle. */
static void aql_slot_unload(struct aql_sched *sched, struct aql_entity *entity)
{
	struct aql_context *context = entity->context;

	/* While its address space still counts as running, and holds its VMID. */
	aql_hw_deliver_faults(sched->adev->hw);

	trace_aql_queue_unload(context->config.pasid, entity->id);
	__clear_bit(entity->hqd, &sched->taken);
	__clear_bit(entity->hqd, &sched->handover.stragglers);
	sched->changed_at = ktime_get();
	WRITE_ONCE(context->resident, context->resident - 1);
	context->resident_ns += sched->changed_at - entity->loaded_at;
	context->left_at = sched->changed_at;
	entity->kill_at = KTIME_MAX;
	if (aql_shared_doorbell_page)
		WRITE_ONCE(entity->config.doorbell, U32_MAX);

	aql_slot_requeue(sched, entity);
}

/* From here on the queue starts no packet until it is loaded again. */
void aql_slot_drain(struct aql_sched *sched, struct aql_entity *entity)
{
	lockdep_assert_held(&sched->lock);

	if (entity->place != AQL_PLACE_LOADED)
		return;

	aql_hqd_request_drain(sched->adev->hw, entity->hqd);
	WRITE_ONCE(entity->place, AQL_PLACE_DRAINING);
	entity->draining_since = ktime_get();
}

/* Returns true if a draining entity has now left its HQD. */
bool aql_slot_poll(struct aql_sched *sched, struct aql_entity *entity)
{
	int err = aql_hqd_poll_drained(sched->adev->hw, entity->hqd);

	lockdep_assert_held(&sched->lock);

	if (!err)
		aql_slot_unload(sched, entity);
	else if (err != -EBUSY)
		aql_device_fail(sched->adev, "the registers read as all ones");
	return !err;
}

/* The same, after waiting for as long as an idle queue takes to leave. */
bool aql_slot_poll_briefly(struct aql_sched *sched, struct aql_entity *entity)
{
	for (int i = 0; i < AQL_QUICK_POLLS; i++) {
		if (aql_slot_poll(sched, entity))
			return true;
		udelay(5);
	}
	return false;
}

/* A reset has ended the entity's waves, and its place in the ring is lost. */
void aql_slot_forget(struct aql_sched *sched, struct aql_entity *entity)
{
	lockdep_assert_held(&sched->lock);

	entity->retired = true;
	WRITE_ONCE(entity->killed, true);
	aql_slot_unload(sched, entity);
}

void aql_slot_kill(struct aql_sched *sched, struct aql_entity *entity)
{
	struct aql_device *adev = sched->adev;
	int err = aql_hqd_reset_waves(adev->hw, entity->hqd);

	if (!err) {
		aql_slot_forget(sched, entity);
	} else if (err == -ENODEV) {
		aql_device_fail(adev, "the registers read as all ones");
	} else {
		entity->stuck = true;
		WRITE_ONCE(entity->context->guilty, true);
		WRITE_ONCE(sched->stuck, true);
		queue_work(adev->wq, &adev->reset_work);
	}
}

/* Returns true while an entity that is not stuck has yet to leave. */
static bool aql_slot_evacuate(struct aql_sched *sched)
{
	bool pending = false;
	unsigned int hqd;

	aql_for_each_slot(hqd, sched) {
		struct aql_entity *entity = sched->slots[hqd];

		aql_slot_drain(sched, entity);
		if (!entity->stuck && !aql_slot_poll(sched, entity))
			pending = true;
	}
	return pending;
}

/* The reset takes every loaded queue, so the others first get @patience to step aside. */
void aql_slot_reset_engine(struct aql_sched *sched, ktime_t patience,
			   void (*lose)(struct aql_context *context))
{
	ktime_t deadline = ktime_get() + patience;
	unsigned int hqd;

	while (aql_slot_evacuate(sched) && ktime_get() < deadline)
		fsleep(USEC_PER_MSEC);

	if (aql_gfx_reset_mec(sched->adev->hw)) {
		aql_device_fail(sched->adev, "a reset of the compute engine did not stop a queue");
		return;
	}

	aql_for_each_slot(hqd, sched) {
		lose(sched->slots[hqd]->context);
		aql_slot_forget(sched, sched->slots[hqd]);
	}
	WRITE_ONCE(sched->stuck, false);
}
