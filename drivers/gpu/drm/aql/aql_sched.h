/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef AQL_SCHED_H
#define AQL_SCHED_H

#include <linux/ktime.h>

#include "hw/aql_hqd.h"

struct aql_context;
struct aql_device;
struct aql_entity;

/* So that one file's endless kernels cannot take every HQD. */
#define AQL_MAX_RESIDENT_PER_FILE	8

/* What a queue would do with an HQD. Lower values give way first. */
enum aql_activity {
	AQL_IDLE,
	AQL_BLOCKED,
	AQL_READY,
};

struct aql_progress {
	enum aql_activity activity;
	u64 read_index, write_index;
};

enum aql_goal {
	AQL_GOAL_STOP,
	AQL_GOAL_RUN,
	AQL_GOAL_FINISH,	/* run what has been submitted, then stop */
};

enum aql_place {
	AQL_PLACE_OFF,		/* stopped, with no wave left */
	AQL_PLACE_PARKED,	/* idle, until its doorbell rings */
	AQL_PLACE_WAITING,	/* for an HQD, or for what blocks it */
	AQL_PLACE_LOADED,
	AQL_PLACE_DRAINING,
};

/* All are called under &aql_sched.lock. */
struct aql_entity_ops {
	/* Looks at the queue's memory, which its owner can fill with lies. */
	struct aql_progress (*probe)(struct aql_entity *entity);
	/* The queue is parked, and must call aql_sched_wake() on new work; or no longer is. */
	void (*park)(struct aql_entity *entity, bool parked);
	/* It has come to AQL_PLACE_OFF, or has left it. */
	void (*stopped)(struct aql_entity *entity, bool stopped);
};

/**
 * struct aql_entity - A queue, as the scheduler sees it.
 * @ops: Its callbacks.
 * @context: Its address space.
 * @id: For tracing.
 * @config: What its HQD is loaded with.
 * @goal: What its owner wants.
 * @place: Where it is. Also read without the lock, as a hint.
 * @retired: It never runs again, whatever @goal says.
 * @killed: Its waves were reset. Also read without the lock.
 * @stuck: That did not work, so the engine has to be reset.
 * @link: In the scheduler's list for @place.
 * @hqd: While loaded or draining, which.
 * @turn: While waiting, when it is due.
 * @loaded_at: When it got its HQD.
 * @draining_since: When it was asked to leave.
 * @kill_at: Once retired, when to stop waiting for that.
 * @deadline: The longest that a packet may run, or 0.
 * @watched_index: With a deadline, the read index at the last look.
 * @progress_at: When that was last seen to move, or nothing to be running.
 * @launched: It has moved since the load, so waves may be running.
 *
 * The owner sets the first four before aql_entity_init(). From then on everything is
 * under &aql_sched.lock.
 */
struct aql_entity {
	const struct aql_entity_ops *ops;
	struct aql_context *context;
	u32 id;
	struct aql_hqd_config config;

	enum aql_goal goal;
	enum aql_place place;
	bool retired, killed, stuck;
	struct list_head link;
	u32 hqd;
	ktime_t turn, loaded_at, draining_since, kill_at;

	ktime_t deadline;
	u64 watched_index;
	ktime_t progress_at;
	bool launched;
};

/* Null members stay as they are. */
struct aql_entity_update {
	const enum aql_hqd_priority *priority;
	const u32 *cu_mask;
	const u32 *deadline_ms;
};

static inline bool aql_entity_resident(const struct aql_entity *entity)
{
	return READ_ONCE(entity->place) >= AQL_PLACE_LOADED;
}

extern bool aql_shared_doorbell_page;

int aql_sched_init(struct aql_device *adev);
void aql_sched_poke(struct aql_device *adev);
void aql_sched_set_too_hot(struct aql_device *adev, bool too_hot);
bool aql_sched_is_stuck(struct aql_device *adev);
void aql_sched_reset_engine(struct aql_device *adev, void (*lose)(struct aql_context *context));
void aql_sched_abort(struct aql_device *adev);
void aql_sched_stop_context(struct aql_context *context);
void aql_sched_resume_context(struct aql_context *context);
u64 aql_sched_resident_ns(struct aql_context *context);

void aql_entity_init(struct aql_entity *entity);
void aql_sched_set_goal(struct aql_entity *entity, enum aql_goal goal);
void aql_sched_update(struct aql_entity *entity, const struct aql_entity_update *update);
void aql_sched_ring(struct aql_entity *entity, u64 index);
void aql_sched_wake(struct aql_entity *entity);
void aql_sched_retire(struct aql_entity *entity, bool at_once);
void aql_sched_wait_retired(struct aql_entity *entity);

#endif
