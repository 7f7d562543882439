// SPDX-License-Identifier: GPL-2.0-only
/* Moves a queue from one place to the next. The policy decides which, and when. */

#include "sched/aql_slots.h"

/* How long a queue of each priority is expected to wait. None starves, as all come due. */
static const u32 aql_delay_ms[] = {
	[DRM_AQL_PRIORITY_LOW] = 640,
	[DRM_AQL_PRIORITY_NORMAL] = 160,
	[DRM_AQL_PRIORITY_HIGH] = 0,
};

void aql_slots_init(struct aql_slots *slots, const struct aql_loader_ops *loader)
{
	slots->loader = loader;
	INIT_LIST_HEAD(&slots->ready);
	INIT_LIST_HEAD(&slots->watched);
	INIT_LIST_HEAD(&slots->parked);
}

/* A new queue is stopped. */
void aql_entity_init(struct aql_entity *entity, struct aql_context *context,
		     const struct aql_entity_config *config)
{
	*entity = (struct aql_entity){
		.context = context,
		.ops = config->ops,
		.owner = config->owner,
		.id = config->id,
		.priority = config->priority,
		.kill_at = KTIME_MAX,
	};
	INIT_LIST_HEAD(&entity->link);
}

/* Asks the owner what the queue is doing, and remembers the answer. */
struct aql_progress aql_entity_probe(struct aql_entity *entity)
{
	struct aql_progress progress = entity->ops->probe(entity->owner);

	entity->activity = progress.activity;
	return progress;
}

/* False once the hardware has failed, so that one pass meets at most one timeout. */
bool aql_slots_usable(struct aql_slots *slots)
{
	return !slots->stuck && slots->loader->usable(slots);
}

bool aql_slots_full(const struct aql_slots *slots)
{
	return hweight_long(slots->taken) >= slots->count;
}

bool aql_slots_at_limit(const struct aql_slots *slots, const struct aql_context *context)
{
	return context->resident >= aql_slots_per_context(slots->count);
}

/* Whether a queue of @context could be loaded without another having to leave. */
bool aql_slots_have_room(struct aql_slots *slots, struct aql_context *context)
{
	return aql_slots_usable(slots) && !aql_slots_full(slots) &&
	       !aql_slots_at_limit(slots, context) && slots->loader->can_bind(context);
}

/* Takes the queue off the list that it is on, and tells its owner if it was parked. */
static void aql_slots_move(struct aql_entity *entity, enum aql_place place)
{
	if (entity->place == AQL_PLACE_PARKED)
		entity->ops->park(entity->owner, false);
	list_del_init(&entity->link);
	WRITE_ONCE(entity->place, place);
}

/* Puts a queue that has work in line for a slot, by the time at which it is due. */
void aql_slots_make_ready(struct aql_slots *slots, struct aql_entity *entity)
{
	struct aql_entity *before;

	aql_slots_move(entity, AQL_PLACE_READY);
	list_for_each_entry_reverse(before, &slots->ready, link)
		if (before->due <= entity->due)
			break;
	list_add(&entity->link, &before->link);
	slots->ready_grew = true;
}

/* Finds the place of a queue that has no slot, after its goal or its work has changed. */
void aql_slots_requeue(struct aql_slots *slots, struct aql_entity *entity)
{
	if (entity->retired || entity->goal == AQL_GOAL_STOP) {
		aql_slots_move(entity, AQL_PLACE_OFF);
		entity->ops->stopped(entity->owner, true);
		return;
	}

	if (entity->place == AQL_PLACE_OFF)
		entity->ops->stopped(entity->owner, false);

	entity->due = ktime_add_ms(slots->loader->now(slots), aql_delay_ms[entity->priority]);
	if (aql_entity_probe(entity).activity == AQL_READY) {
		aql_slots_make_ready(slots, entity);
	} else {
		aql_slots_move(entity, AQL_PLACE_WATCHED);
		list_add(&entity->link, &slots->watched);
	}
}

/* Parks an idle queue, which then costs nothing until its doorbell rings. */
void aql_slots_park(struct aql_slots *slots, struct aql_entity *entity)
{
	aql_slots_move(entity, AQL_PLACE_PARKED);
	list_add_tail(&entity->link, &slots->parked);
	entity->ops->park(entity->owner, true);

	/* Either we see the new write index, or aql_entity_wake() sees the queue parked. */
	smp_mb();
	if (aql_entity_probe(entity).activity != AQL_IDLE)
		aql_slots_requeue(slots, entity);
}

/*
 * Rings for a loaded queue, in case its client rang while it had no slot. If the client rings
 * at the same time, our older value may arrive last, so then the next pass rings once more.
 */
void aql_slots_ring(struct aql_slots *slots, struct aql_entity *entity)
{
	struct aql_progress progress = aql_entity_probe(entity);

	entity->ring_again = false;
	if (progress.activity == AQL_IDLE)
		return;

	slots->loader->ring(entity, progress.write_index - 1);
	/* The doorbell before the index. A client moves the index before its own doorbell. */
	mb();
	entity->ring_again = aql_entity_probe(entity).write_index != progress.write_index;
}

/* Gives the queue a slot. There must be room for it. */
void aql_slots_load(struct aql_slots *slots, struct aql_entity *entity)
{
	aql_slots_move(entity, AQL_PLACE_LOADED);
	entity->slot = ffz(slots->taken);
	__set_bit(entity->slot, &slots->taken);
	slots->entities[entity->slot] = entity;
	WRITE_ONCE(entity->context->resident, entity->context->resident + 1);

	slots->changed_at = slots->loader->now(slots);
	entity->loaded_at = slots->changed_at;
	entity->progress_at = slots->changed_at;
	entity->seen_index = aql_entity_probe(entity).read_index;
	entity->launched = false;

	slots->loader->load(entity);
	aql_slots_ring(slots, entity);
}

/* Frees the slot of a queue that the hardware has let go of. */
static void aql_slots_unload(struct aql_slots *slots, struct aql_entity *entity)
{
	struct aql_context *context = entity->context;

	__clear_bit(entity->slot, &slots->taken);
	slots->changed_at = slots->loader->now(slots);
	WRITE_ONCE(context->resident, context->resident - 1);
	context->resident_ns += slots->changed_at - entity->loaded_at;
	context->left_at = slots->changed_at;
	entity->kill_at = KTIME_MAX;

	aql_slots_requeue(slots, entity);
}

/* Asks a loaded queue to leave. It starts no packet until it is loaded again. */
void aql_slots_drain(struct aql_slots *slots, struct aql_entity *entity)
{
	if (entity->place != AQL_PLACE_LOADED)
		return;

	slots->loader->drain(entity);
	WRITE_ONCE(entity->place, AQL_PLACE_DRAINING);
	entity->draining_since = slots->loader->now(slots);
}

/* Frees the slot of a draining queue if it has left, and returns whether it has. */
bool aql_slots_poll(struct aql_slots *slots, struct aql_entity *entity, bool linger)
{
	if (!slots->loader->has_left(entity, linger))
		return false;

	aql_slots_unload(slots, entity);
	return true;
}

/* Frees the slot of a queue whose waves a reset has ended. It cannot go on, so it is retired. */
void aql_slots_forget(struct aql_slots *slots, struct aql_entity *entity)
{
	entity->retired = true;
	WRITE_ONCE(entity->killed, true);
	aql_slots_unload(slots, entity);
}

/* Resets the waves of a queue that does not drain. If they survive, scheduling stops. */
void aql_slots_kill(struct aql_slots *slots, struct aql_entity *entity)
{
	if (slots->loader->kill(entity)) {
		aql_slots_forget(slots, entity);
		return;
	}

	entity->stuck = true;
	WRITE_ONCE(slots->stuck, true);
}

/* Stops every queue for good, once the card is halted. */
void aql_slots_retire_all(struct aql_slots *slots)
{
	struct list_head *lists[] = { &slots->ready, &slots->watched, &slots->parked };
	struct aql_entity *entity, *next;
	unsigned int slot;

	aql_for_each_slot(slot, slots)
		aql_slots_forget(slots, slots->entities[slot]);

	for (int i = 0; i < ARRAY_SIZE(lists); i++) {
		list_for_each_entry_safe(entity, next, lists[i], link) {
			entity->retired = true;
			aql_slots_requeue(slots, entity);
		}
	}
	WRITE_ONCE(slots->stuck, false);
}
