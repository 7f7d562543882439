// SPDX-License-Identifier: GPL-2.0-only
/* The scheduler's policy, on a loader that is only a model, with a clock that the tests move. */

#include <kunit/test-bug.h>
#include <kunit/test.h>

#include "sched/aql_policy.h"

#define SLOTS		4
#define CONTEXTS	8
#define QUEUES		(2 * AQL_PROBES_PER_PASS + 2 * SLOTS)
#define MS		NSEC_PER_MSEC

struct model;

struct model_queue {
	struct aql_entity entity;
	struct model *model;
	struct aql_progress progress;
	/* It has waves that keep a drain from ending, and that a reset may not end either. */
	bool running, immortal;
	/* The client submits a packet just as the driver rings, this many times. */
	unsigned int races;
	/* The client submits a packet just as the queue is asked to drain. */
	bool rings_on_drain;
	u64 doorbell;
	unsigned int loads, probes;
	bool stopped, parked;
};

struct model_context {
	struct aql_context context;
	struct model *model;
};

struct model {
	struct aql_policy policy;
	struct kunit *test;
	ktime_t now, next;
	struct aql_domain domains[2];
	/* The domain whose waves have run since the last scrub, or NULL. */
	const struct aql_domain *dirty;
	unsigned int scrubs, resume_requests;
	struct model_context contexts[CONTEXTS];
	struct model_queue queues[QUEUES];
	unsigned int queue_count;
};

static struct model_queue *to_queue(struct aql_entity *entity)
{
	return container_of(entity, struct model_queue, entity);
}

static struct model_context *to_context(struct aql_context *context)
{
	return container_of(context, struct model_context, context);
}

static ktime_t model_now(struct aql_slots *slots)
{
	return container_of(slots, struct model, policy.slots)->now;
}

static bool model_usable(struct aql_slots *slots)
{
	return true;
}

static bool model_can_bind(struct aql_context *context)
{
	return true;
}

/* Every test also checks here that no queue meets what another domain has left. */
static void model_load(struct aql_entity *entity)
{
	struct model *model = to_queue(entity)->model;

	KUNIT_EXPECT_TRUE(model->test, !model->dirty || model->dirty == entity->context->domain);
	KUNIT_EXPECT_EQ(model->test, entity->context->stops, 0);
	model->dirty = entity->context->domain;
	to_queue(entity)->loads++;
}

static void model_ring(struct aql_entity *entity, u64 index)
{
	struct model_queue *queue = to_queue(entity);

	if (queue->races) {
		queue->races--;
		queue->progress.write_index++;
	}
	queue->doorbell = index;
}

static void model_drain(struct aql_entity *entity)
{
	struct model_queue *queue = to_queue(entity);

	if (queue->rings_on_drain) {
		queue->progress.activity = AQL_READY;
		queue->progress.write_index++;
	}
}

static bool model_has_left(struct aql_entity *entity, bool linger)
{
	return !to_queue(entity)->running;
}

static bool model_kill(struct aql_entity *entity)
{
	return !to_queue(entity)->immortal;
}

static bool model_scrub(struct aql_context *context)
{
	struct model *model = to_context(context)->model;

	KUNIT_EXPECT_EQ(model->test, model->policy.slots.taken, 0);
	model->dirty = NULL;
	model->scrubs++;
	return true;
}

static void model_ask_to_resume(struct aql_client *client)
{
	struct model *model = kunit_get_current_test()->priv;

	model->resume_requests++;
}

static const struct aql_loader_ops model_loader = {
	.now = model_now,
	.usable = model_usable,
	.can_bind = model_can_bind,
	.load = model_load,
	.ring = model_ring,
	.drain = model_drain,
	.has_left = model_has_left,
	.kill = model_kill,
	.scrub = model_scrub,
};

static struct aql_progress model_probe(void *owner)
{
	struct model_queue *queue = owner;

	queue->probes++;
	return queue->progress;
}

static void model_park(void *owner, bool parked)
{
	((struct model_queue *)owner)->parked = parked;
}

static void model_stopped(void *owner, bool stopped)
{
	((struct model_queue *)owner)->stopped = stopped;
}

static const struct aql_entity_ops model_ops = { model_probe, model_park, model_stopped };

/* The last context belongs to a second user. */
#define OTHER_USER	(CONTEXTS - 1)

static int model_init(struct kunit *test)
{
	struct model *model = kunit_kzalloc(test, sizeof(*model), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, model);
	test->priv = model;
	model->test = test;
	model->now = NSEC_PER_SEC;
	aql_slots_init(&model->policy.slots, &model_loader);
	model->policy.slots.count = SLOTS;
	model->policy.swap_blocked = true;
	model->policy.drain_timeout = 500 * MS;

	for (int i = 0; i < ARRAY_SIZE(model->domains); i++)
		model->domains[i] = (struct aql_domain){
			KUIDT_INIT(i), &init_user_ns, &init_pid_ns,
		};
	for (int i = 0; i < CONTEXTS; i++) {
		model->contexts[i].model = model;
		model->contexts[i].context.ask_to_resume = model_ask_to_resume;
		model->contexts[i].context.domain = &model->domains[i == OTHER_USER];
	}
	return 0;
}

static void model_exit(struct kunit *test)
{
	struct model *model = test->priv;

	if (model)
		aql_handover_reset(&model->policy.handover);
}

static void run_pass(struct model *model)
{
	model->next = aql_policy_run(&model->policy);
}

/* Moves the clock on, and runs the passes that the policy asks for, at least 1 ms apart. */
static void let_pass(struct model *model, unsigned int ms)
{
	ktime_t end = model->now + ms * MS;

	while (max(model->next, model->now + MS) <= end) {
		model->now = max(model->next, model->now + MS);
		run_pass(model);
	}
	model->now = end;
}

/* Changes what the queue is doing, and tells the policy if the driver would. */
static void set_activity(struct model_queue *queue, enum aql_activity activity)
{
	queue->progress.activity = activity;
	queue->progress.write_index = queue->progress.read_index + (activity != AQL_IDLE);
	if (queue->entity.place == AQL_PLACE_OFF || queue->parked) {
		aql_slots_requeue(&queue->model->policy.slots, &queue->entity);
		run_pass(queue->model);
	}
}

static struct model_queue *add_at(struct model *model, int context, enum aql_activity activity,
				  u32 priority)
{
	struct model_queue *queue = &model->queues[model->queue_count++];
	const struct aql_entity_config config = {
		.ops = &model_ops, .owner = queue, .priority = priority,
	};

	queue->model = model;
	aql_entity_init(&queue->entity, &model->contexts[context].context, &config);
	queue->entity.goal = AQL_GOAL_RUN;
	set_activity(queue, activity);
	return queue;
}

static struct model_queue *add(struct model *model, int context, enum aql_activity activity)
{
	return add_at(model, context, activity, DRM_AQL_PRIORITY_NORMAL);
}

/* Gives each slot to a queue of another file. They are the first of the model's queues. */
static void fill(struct model *model, enum aql_activity activity, bool running)
{
	for (int i = 0; i < SLOTS; i++)
		add(model, i, activity)->running = running;
}

static bool is_loaded(const struct model_queue *queue)
{
	return queue->entity.place == AQL_PLACE_LOADED;
}

static void needs_no_timer_while_all_fit_or_are_idle(struct kunit *test)
{
	struct model *model = test->priv;

	fill(model, AQL_READY, true);
	KUNIT_EXPECT_TRUE(test, add(model, SLOTS, AQL_IDLE)->parked);
	KUNIT_EXPECT_EQ(test, model->next, KTIME_MAX);
	for (int i = 0; i < SLOTS; i++)
		KUNIT_EXPECT_TRUE(test, is_loaded(&model->queues[i]));
}

static void idle_gives_way_before_blocked_and_blocked_before_busy(struct kunit *test)
{
	struct model *model = test->priv;

	fill(model, AQL_READY, false);
	set_activity(&model->queues[1], AQL_BLOCKED);
	set_activity(&model->queues[2], AQL_IDLE);

	KUNIT_EXPECT_TRUE(test, is_loaded(add(model, 4, AQL_READY)));
	KUNIT_EXPECT_TRUE(test, model->queues[2].parked);
	KUNIT_EXPECT_TRUE(test, is_loaded(&model->queues[1]));

	KUNIT_EXPECT_TRUE(test, is_loaded(add(model, 5, AQL_READY)));
	KUNIT_EXPECT_EQ(test, model->queues[1].entity.place, AQL_PLACE_WATCHED);
	KUNIT_EXPECT_FALSE(test, is_loaded(add(model, 6, AQL_READY)));
}

static void busy_queues_share_evenly(struct kunit *test)
{
	struct model *model = test->priv;
	const int files = CONTEXTS - 1;

	for (int i = 0; i < files; i++)
		add(model, i, AQL_READY);
	let_pass(model, 7000);

	for (int i = 0; i < files; i++) {
		KUNIT_EXPECT_GT(test, model->contexts[i].context.resident_ns, 3600 * MS);
		KUNIT_EXPECT_LT(test, model->contexts[i].context.resident_ns, 4400 * MS);
	}
}

static void one_file_gets_half_of_the_slots(struct kunit *test)
{
	struct model *model = test->priv;

	for (int i = 0; i < SLOTS; i++)
		add(model, 0, AQL_READY)->running = true;
	let_pass(model, 500);
	KUNIT_EXPECT_EQ(test, model->contexts[0].context.resident, SLOTS / 2);
	KUNIT_EXPECT_TRUE(test, is_loaded(add(model, 1, AQL_READY)));
}

static void high_priority_goes_first_unless_low_has_waited_long(struct kunit *test)
{
	struct model *model = test->priv;
	struct model_queue *low, *high, *later;

	fill(model, AQL_READY, true);
	low = add_at(model, 4, AQL_READY, DRM_AQL_PRIORITY_LOW);
	high = add_at(model, 5, AQL_READY, DRM_AQL_PRIORITY_HIGH);
	low->running = true;
	high->running = true;
	let_pass(model, 100);
	model->queues[0].running = false;
	set_activity(&model->queues[0], AQL_IDLE);
	let_pass(model, 50);
	KUNIT_EXPECT_EQ(test, high->loads, 1);
	KUNIT_EXPECT_EQ(test, low->loads, 0);

	let_pass(model, 600);
	later = add_at(model, 6, AQL_READY, DRM_AQL_PRIORITY_HIGH);
	model->queues[1].running = false;
	set_activity(&model->queues[1], AQL_IDLE);
	let_pass(model, 50);
	KUNIT_EXPECT_EQ(test, low->loads, 1);
	KUNIT_EXPECT_EQ(test, later->loads, 0);
}

static void long_kernel_is_never_killed_and_another_gives_way(struct kunit *test)
{
	struct model *model = test->priv;
	struct model_queue *newcomer;

	fill(model, AQL_READY, true);
	model->queues[SLOTS - 1].running = false;
	newcomer = add(model, SLOTS, AQL_READY);
	let_pass(model, 5000);

	KUNIT_EXPECT_GT(test, newcomer->loads, 0);
	for (int i = 0; i < SLOTS; i++)
		KUNIT_EXPECT_FALSE(test, model->queues[i].entity.killed);
}

static void missed_deadline_kills_only_a_queue_with_waves(struct kunit *test)
{
	struct model *model = test->priv;

	fill(model, AQL_READY, true);
	model->queues[1].running = false;
	set_activity(&model->queues[1], AQL_BLOCKED);
	model->queues[0].entity.deadline = 200 * MS;
	model->queues[1].entity.deadline = 200 * MS;
	run_pass(model);

	let_pass(model, 290);
	KUNIT_EXPECT_FALSE(test, model->queues[0].entity.killed);
	let_pass(model, 100);
	KUNIT_EXPECT_TRUE(test, model->queues[0].entity.killed && model->queues[0].stopped);
	KUNIT_EXPECT_TRUE(test, is_loaded(&model->queues[1]));
}

static void deadline_counts_from_a_packet_that_started_just_before_a_drain(struct kunit *test)
{
	struct model *model = test->priv;
	struct model_queue *queue = add(model, 0, AQL_READY);

	queue->running = true;
	queue->entity.deadline = 1000 * MS;
	run_pass(model);
	let_pass(model, 240);
	queue->progress.read_index++;
	aql_slots_drain(&model->policy.slots, &queue->entity);
	run_pass(model);

	let_pass(model, 1000);
	KUNIT_EXPECT_FALSE(test, queue->entity.killed);
	let_pass(model, 150);
	KUNIT_EXPECT_TRUE(test, queue->entity.killed);
}

static void waves_that_survive_a_reset_stop_all_scheduling(struct kunit *test)
{
	struct model *model = test->priv;
	struct model_queue *queue = add(model, 0, AQL_READY);

	queue->running = true;
	queue->immortal = true;
	queue->entity.retired = true;
	queue->entity.kill_at = model->now;
	run_pass(model);

	KUNIT_EXPECT_TRUE(test, model->policy.slots.stuck);
	KUNIT_EXPECT_FALSE(test, is_loaded(add(model, 1, AQL_READY)));
	KUNIT_EXPECT_EQ(test, model->next, KTIME_MAX);
}

static void heat_stops_all_queues_until_it_is_over(struct kunit *test)
{
	struct model *model = test->priv;

	fill(model, AQL_READY, false);
	model->queues[0].running = true;
	model->policy.too_hot_since = model->now;
	run_pass(model);
	KUNIT_EXPECT_EQ(test, model->policy.slots.taken, BIT(0));
	let_pass(model, 510);
	KUNIT_EXPECT_TRUE(test, model->queues[0].entity.killed);

	model->policy.too_hot_since = 0;
	run_pass(model);
	KUNIT_EXPECT_EQ(test, hweight_long(model->policy.slots.taken), SLOTS - 1);
}

static void a_pass_probes_a_bounded_number_and_all_get_their_turn(struct kunit *test)
{
	struct model *model = test->priv;
	struct model_queue *last;
	unsigned int probes = 0;

	fill(model, AQL_IDLE, false);
	while (model->queue_count < QUEUES)
		add(model, SLOTS, AQL_BLOCKED);

	for (int i = 0; i < QUEUES; i++)
		model->queues[i].probes = 0;
	run_pass(model);
	for (int i = 0; i < QUEUES; i++)
		probes += model->queues[i].probes;
	KUNIT_EXPECT_EQ(test, probes, AQL_PROBES_PER_PASS);

	last = list_last_entry(&model->policy.slots.watched, struct model_queue, entity.link);
	set_activity(last, AQL_READY);
	let_pass(model, 100);
	KUNIT_EXPECT_TRUE(test, is_loaded(last));
}

static void doorbell_ends_at_the_last_packet_after_a_race(struct kunit *test)
{
	struct model *model = test->priv;
	struct model_queue *queue;

	fill(model, AQL_IDLE, false);
	queue = add(model, SLOTS, AQL_IDLE);
	queue->races = 3;
	set_activity(queue, AQL_READY);
	let_pass(model, 10);

	KUNIT_EXPECT_EQ(test, queue->progress.write_index, 4);
	KUNIT_EXPECT_EQ(test, queue->doorbell, 3);
	KUNIT_EXPECT_EQ(test, model->next, KTIME_MAX);
}

static void idle_queue_that_is_rung_as_it_gives_way_comes_back(struct kunit *test)
{
	struct model *model = test->priv;
	struct model_queue *victim = &model->queues[0];

	fill(model, AQL_IDLE, false);
	victim->rings_on_drain = true;
	KUNIT_EXPECT_TRUE(test, is_loaded(add(model, SLOTS, AQL_READY)));
	KUNIT_EXPECT_FALSE(test, is_loaded(victim));

	let_pass(model, 2);
	KUNIT_EXPECT_TRUE(test, is_loaded(victim));
}

static void stopped_context_is_asked_to_resume_only_for_work(struct kunit *test)
{
	struct model *model = test->priv;
	struct model_queue *queue;

	model->contexts[0].context.stops = 1;
	queue = add(model, 0, AQL_IDLE);
	let_pass(model, 100);
	KUNIT_EXPECT_EQ(test, model->resume_requests, 0);

	set_activity(queue, AQL_READY);
	KUNIT_EXPECT_GT(test, model->resume_requests, 0);
	KUNIT_EXPECT_EQ(test, queue->loads, 0);

	model->contexts[0].context.stops = 0;
	run_pass(model);
	KUNIT_EXPECT_TRUE(test, is_loaded(queue));
}

static void busy_domains_alternate_with_a_scrub_between(struct kunit *test)
{
	struct model *model = test->priv;
	struct model_queue *first = add(model, 0, AQL_READY);
	struct model_queue *second = add(model, OTHER_USER, AQL_READY);

	KUNIT_EXPECT_EQ(test, second->loads, 0);
	let_pass(model, 1000);
	KUNIT_EXPECT_EQ(test, model->scrubs, 100);
	KUNIT_EXPECT_EQ(test, first->loads, 51);
	KUNIT_EXPECT_EQ(test, second->loads, 50);
}

static void endless_kernel_keeps_the_cores_and_its_domain_goes_on(struct kunit *test)
{
	struct model *model = test->priv;
	struct model_queue *endless = add(model, 0, AQL_READY), *rival;

	endless->running = true;
	rival = add(model, OTHER_USER, AQL_READY);
	let_pass(model, 1000);
	KUNIT_EXPECT_EQ(test, rival->loads, 0);
	KUNIT_EXPECT_TRUE(test, is_loaded(add(model, 1, AQL_READY)));

	endless->running = false;
	let_pass(model, 40);
	KUNIT_EXPECT_GT(test, rival->loads, 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(needs_no_timer_while_all_fit_or_are_idle),
	KUNIT_CASE(idle_gives_way_before_blocked_and_blocked_before_busy),
	KUNIT_CASE(busy_queues_share_evenly),
	KUNIT_CASE(one_file_gets_half_of_the_slots),
	KUNIT_CASE(high_priority_goes_first_unless_low_has_waited_long),
	KUNIT_CASE(long_kernel_is_never_killed_and_another_gives_way),
	KUNIT_CASE(missed_deadline_kills_only_a_queue_with_waves),
	KUNIT_CASE(deadline_counts_from_a_packet_that_started_just_before_a_drain),
	KUNIT_CASE(waves_that_survive_a_reset_stop_all_scheduling),
	KUNIT_CASE(heat_stops_all_queues_until_it_is_over),
	KUNIT_CASE(a_pass_probes_a_bounded_number_and_all_get_their_turn),
	KUNIT_CASE(doorbell_ends_at_the_last_packet_after_a_race),
	KUNIT_CASE(idle_queue_that_is_rung_as_it_gives_way_comes_back),
	KUNIT_CASE(stopped_context_is_asked_to_resume_only_for_work),
	KUNIT_CASE(busy_domains_alternate_with_a_scrub_between),
	KUNIT_CASE(endless_kernel_keeps_the_cores_and_its_domain_goes_on),
	{}
};

static struct kunit_suite aql_policy_suite = {
	.name = "aql_policy",
	.init = model_init,
	.exit = model_exit,
	.test_cases = cases,
};

kunit_test_suite(aql_policy_suite);
