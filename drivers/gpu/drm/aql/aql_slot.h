/* SPDX-License-Identifier: GPL-2.0-only */
/* Private to the scheduler. */
#ifndef AQL_SLOT_H
#define AQL_SLOT_H

#include "aql_device.h"
#include "aql_handover.h"
#include "aql_sched.h"

/**
 * struct aql_sched - Who holds the HQDs, and who wants to.
 * @adev: The device.
 * @timer: The next pass. Not armed while nothing can change unannounced.
 * @too_hot_since: While not 0, no queue may run. Set from the interrupt handler.
 * @thermal_work: Runs a pass when that changes.
 * @lock: Protects what follows, and all entities.
 * @slots: The entity on each HQD.
 * @taken: Which of @slots have one.
 * @arriving: Entities that have yet to be sorted into @waiting.
 * @waiting: By &aql_entity.turn.
 * @parked: In order of parking.
 * @changed_at: When a queue last came or went.
 * @handover: Which trust domain may use the HQDs.
 * @stuck: Nothing moves until the engine has been reset.
 */
struct aql_sched {
	struct aql_device *adev;
	struct delayed_work timer;
	ktime_t too_hot_since;
	struct work_struct thermal_work;

	struct mutex lock; /* see above */
	struct aql_entity *slots[AQL_HW_MAX_HQDS];
	unsigned long taken;
	struct list_head arriving, waiting, parked;
	ktime_t changed_at;
	struct aql_handover handover;
	bool stuck;
};

#define aql_for_each_slot(hqd, sched) for_each_set_bit(hqd, &(sched)->taken, AQL_HW_MAX_HQDS)

/* False once the hardware has failed, so that one pass meets at most one timeout. */
static inline bool aql_slots_usable(const struct aql_sched *sched)
{
	return !sched->stuck && READ_ONCE(sched->adev->epoch);
}

static inline bool aql_slots_full(const struct aql_sched *sched)
{
	return hweight_long(sched->taken) >= sched->adev->info.hqds;
}

/* All need the lock; those that reach the hardware also need aql_device_enter(). */
void aql_slot_requeue(struct aql_sched *sched, struct aql_entity *entity);
bool aql_slot_admits(struct aql_sched *sched, const struct aql_entity *entity);
bool aql_slot_fits(struct aql_sched *sched, const struct aql_entity *entity);
void aql_slot_load(struct aql_sched *sched, struct aql_entity *entity);
void aql_slot_drain(struct aql_sched *sched, struct aql_entity *entity);
bool aql_slot_poll(struct aql_sched *sched, struct aql_entity *entity);
bool aql_slot_poll_briefly(struct aql_sched *sched, struct aql_entity *entity);
void aql_slot_kill(struct aql_sched *sched, struct aql_entity *entity);
void aql_slot_forget(struct aql_sched *sched, struct aql_entity *entity);
void aql_slot_reset_engine(struct aql_sched *sched, ktime_t patience,
			   void (*lose)(struct aql_context *context));

#endif
